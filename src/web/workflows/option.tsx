import { ListChecks } from 'lucide-react';
import { stepSummary } from '../../contracts/workflow-steps.ts';
import { useApi } from '../data/api.ts';
import type { OptionProps } from '../new-task/options.tsx';
import { Picker } from '../ui/picker.tsx';

const labelOf = (name: string) => (name === 'plan' ? 'Plan first' : name);

export function WorkflowOption({ projectId, draft, onChange }: OptionProps) {
  const { data = [] } = useApi('GET /projects/:id/workflows', {
    params: { id: projectId },
    query: { branch: draft.baseBranch },
  });
  const items = [
    { id: '(none)', label: 'No workflow', checked: !draft.workflow, onSelect: () => onChange({ workflow: undefined }) },
    ...data.map(({ name, steps }) => ({
      id: name,
      label: labelOf(name),
      detail: steps.map(stepSummary).join(' → '),
      checked: name === draft.workflow,
      onSelect: () => onChange({ workflow: name }),
    })),
  ];
  return (
    <Picker label="Workflow" icon={ListChecks} groups={[{ items }]}>
      {draft.workflow ? labelOf(draft.workflow) : 'No workflow'}
    </Picker>
  );
}
