import clsx from 'clsx';
import { Check, ChevronRight, ListChecks } from 'lucide-react';
import type { Task } from '../../contracts/tasks.ts';
import { stepSummary } from '../../contracts/workflow-steps.ts';
import { Badge } from '../ui/badge.tsx';

export function StepBadge({ task: { workflow } }: { task: Task }) {
  if (!workflow || workflow.ended) return null;
  const { name, steps, step } = workflow;
  return (
    <Badge icon={ListChecks} title={`${name}: ${steps.map(stepSummary).join(' → ')}`}>
      {steps.length > 1 ? `Step ${step + 1} of ${steps.length}: ${steps[step]?.name}` : name}
    </Badge>
  );
}

export function StepProgress({ task: { workflow, status } }: { task: Task }) {
  if (!workflow || workflow.steps.length < 2) return null;
  const steps = workflow.steps.map((step, index) => ({ ...step, index }));
  return (
    <ol
      aria-label={`Workflow ${workflow.name}`}
      className="flex shrink-0 flex-wrap items-center gap-x-1.5 gap-y-1 px-4 py-1 text-xs"
    >
      {steps.map(({ index, name, profile, model, rounds, sentBack }) => {
        const passed = index < workflow.step || (workflow.ended && index === workflow.step);
        const current = index === workflow.step && !passed && status !== 'backlog';
        const remarks = [profile ?? model, sentBack && `sent back ${sentBack}×`].filter(Boolean).join(', ');
        return (
          <li
            key={index}
            aria-current={current ? 'step' : undefined}
            title={rounds === undefined ? undefined : `Findings go back up to ${rounds}×, and then you decide`}
            className="flex items-center gap-1.5 text-muted"
          >
            {index > 0 && <ChevronRight className="size-3" />}
            <span
              className={clsx(
                'flex size-4 items-center justify-center rounded-full text-[10px] font-medium',
                current
                  ? 'bg-accent-fill text-white'
                  : passed
                    ? 'bg-success/10 text-success'
                    : 'ring-1 ring-line-strong ring-inset',
              )}
            >
              {passed ? <Check role="img" aria-label="Passed" className="size-2.5" /> : index + 1}
            </span>
            <span className={clsx(current && 'font-medium', (current || passed) && 'text-ink')}>{name}</span>
            {remarks}
          </li>
        );
      })}
    </ol>
  );
}
