import { Check, CirclePause, ListTree, Pencil, Undo2 } from 'lucide-react';
import { useState } from 'react';
import type { Reply } from '../../contracts/conversations.ts';
import type { Task } from '../../contracts/tasks.ts';
import { authorAt } from '../../contracts/workflow-steps.ts';
import type { Verdict, WorkflowProgress } from '../../contracts/workflows.ts';
import { api } from '../data/api.ts';
import { useCommand } from '../data/attempt.ts';
import { Button } from '../ui/button.tsx';
import { WithCode } from '../ui/code.tsx';
import { Dialog, type DialogControl, openDialog } from '../ui/dialog.tsx';
import { Field, Textarea } from '../ui/fields.tsx';
import { Markdown } from '../ui/markdown.tsx';
import { Callout, InlineError } from '../ui/states.tsx';
import { openBreakdown } from './open.tsx';

const reply = (id: string, given: Reply) =>
  api.call('POST /conversations/:id/reply', { params: { id }, body: { reply: given } });

interface TextDialogProps extends DialogControl {
  title: string;
  label: string;
  hint: string;
  action: string;
  initial?: string;
  optional?: boolean;
  onSave: (text: string) => Promise<unknown>;
}

function TextDialog({ title, label, hint, action, initial, optional, onSave, onClose }: TextDialogProps) {
  const [text, setText] = useState(initial ?? '');
  const save = useCommand(() => onSave(text).then(onClose), { inline: true });
  const isDocument = initial !== undefined;
  return (
    <Dialog
      title={title}
      size={isDocument ? 'large' : 'medium'}
      sticky
      onClose={onClose}
      onSubmit={() => save.mutate()}
      footer={
        <>
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" variant="primary" disabled={!optional && !text.trim()} busy={save.isPending}>
            {action}
          </Button>
        </>
      }
    >
      <Field label={label} hint={hint}>
        <Textarea
          className={isDocument ? 'max-h-[55dvh]! min-h-64! font-mono text-xs' : 'min-h-24!'}
          value={text}
          onChange={({ target }) => setText(target.value)}
        />
      </Field>
      <InlineError error={save.error} />
    </Dialog>
  );
}

export function openSendBack(id: string, gate: WorkflowProgress['gate']): void {
  const hints = {
    step: 'The agent works on it again, and you are asked once more.',
    findings: "The reviewer's findings go with it.",
    unreadable: 'Leave it blank to have the agent asked for its answer again.',
  };
  openDialog(TextDialog, {
    title: 'Send it back',
    label: 'What should change?',
    action: 'Send back',
    hint: hints[gate ?? 'step'],
    optional: gate !== 'step',
    onSave: (message) => reply(id, { decision: 'deny', message }),
  });
}

function openPlanEditor(id: string, initial = ''): void {
  openDialog(TextDialog, {
    title: 'Edit the plan',
    label: 'Plan',
    hint: 'In Markdown. The builder gets this version.',
    action: 'Save',
    initial,
    onSave: (plan) => api.call('PUT /tasks/:id/plan', { params: { id }, body: { plan } }),
  });
}

export function Findings({ verdict: { summary, findings } }: { verdict: Verdict }) {
  return (
    <div className="flex flex-col gap-2">
      {summary && <Markdown text={summary} />}
      <ul className="flex list-disc flex-col gap-1 pl-4 empty:hidden">
        {findings.map(({ path, line, body }) => (
          <li key={`${path}:${line}:${body}`} className="wrap-anywhere">
            {path && <span className="mr-2 font-mono text-xs text-muted">{line ? `${path}:${line}` : path}</span>}
            <WithCode text={body} />
          </li>
        ))}
      </ul>
    </div>
  );
}

/** What a workflow asks of a person. With `bare`, the page shows the plan and the findings itself. */
export function Gate({ task, bare }: { task: Task; bare?: boolean }) {
  const { id, projectId, workflow, waitingFor, holdReason } = task;
  const approve = useCommand(() => reply(id, { decision: 'allow' }));
  if (!workflow || waitingFor !== 'approval') return null;
  const { steps, step, gate, plan, verdict } = workflow;
  const work = steps[authorAt(steps, step)]?.kind;
  const actions = (
    <>
      {work === 'breakdown' ? (
        <Button variant="primary" icon={ListTree} onClick={() => openBreakdown(projectId, id)}>
          Review the tasks
        </Button>
      ) : (
        <Button variant="primary" icon={Check} busy={approve.isPending} onClick={() => approve.mutate()}>
          {gate === 'step' ? 'Approve' : 'Approve anyway'}
        </Button>
      )}
      {work === 'plan' && (
        <Button icon={Pencil} onClick={() => openPlanEditor(id, plan)}>
          Edit the plan
        </Button>
      )}
      <Button icon={Undo2} onClick={() => openSendBack(id, gate)}>
        Send back
      </Button>
    </>
  );
  return (
    <Callout tone="warning" icon={CirclePause} title={holdReason} actions={actions}>
      {!bare && gate === 'findings' && verdict && <Findings verdict={verdict} />}
      {!bare && work === 'plan' && workflow.edited && plan && (
        <div className="mt-1 rounded-lg border bg-raised px-3 py-2">
          <p className="mb-1 text-xs text-muted">As you edited it</p>
          <Markdown text={plan} />
        </div>
      )}
    </Callout>
  );
}
