import type { Task } from '../../contracts/tasks.ts';
import { Badge } from '../ui/badge.tsx';
import { Markdown } from '../ui/markdown.tsx';
import { PageBody, Section } from '../ui/page.tsx';
import { Findings, Gate } from './gate.tsx';

export default function WorkflowTab({ task }: { task: Task }) {
  const { plan, verdict, edited } = task.workflow ?? {};
  return (
    <PageBody>
      <Gate task={task} bare />
      {verdict && (
        <Section
          title="Latest review"
          actions={
            <Badge tone={verdict.approved ? 'success' : 'warning'}>
              {verdict.approved ? 'Approved' : 'Changes asked for'}
            </Badge>
          }
        >
          <Findings verdict={verdict} />
        </Section>
      )}
      {plan && (
        <Section title="Plan" actions={edited && <Badge>Edited by you</Badge>}>
          <Markdown text={plan} />
        </Section>
      )}
    </PageBody>
  );
}
