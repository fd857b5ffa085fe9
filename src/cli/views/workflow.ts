import type { Task } from '../../contracts/tasks.ts';
import type { BreakdownItem, Verdict } from '../../contracts/workflows.ts';
import { stdout, table } from '../terminal/output.ts';
import { clean, oneLine } from '../terminal/text.ts';

const { bold, dim } = stdout.colors;

export function describeSteps({ workflow }: Task): string | undefined {
  if (!workflow) return undefined;
  const { name, steps, step, ended } = workflow;
  const names = steps.map((one, index) =>
    index === step && !ended ? bold(`[${oneLine(one.name)}]`) : oneLine(one.name),
  );
  return `${oneLine(name)}: ${names.join(' → ')}${ended ? dim(' (ended)') : ''}`;
}

export function describeRace({ id, race }: Task): string | undefined {
  if (!race) return undefined;
  const place = `attempt ${race.attempts.indexOf(id) + 1} of ${race.attempts.length} (${race.attempts.join(', ')})`;
  return race.picked ? `${place}; ${race.picked === id ? 'this one' : race.picked} was picked` : place;
}

export function breakdownTable(tasks: BreakdownItem[]): string {
  const rows = tasks.map(({ key, title, after = [] }) => [
    oneLine(key),
    oneLine(after.join(', ')) || '-',
    oneLine(title),
  ]);
  return table(['Key', 'After', 'Title'], rows);
}

/** What a person is asked to approve. */
export function describeGate({ workflow, waitingFor }: Task, { planShown = false } = {}): string | undefined {
  if (!workflow || waitingFor !== 'approval') return undefined;
  const { steps, step, plan, verdict, breakdown, gate } = workflow;
  const kind = steps[step]?.kind;
  if (kind === 'breakdown') return breakdown && `${breakdownTable(breakdown)}\n`;
  if (kind === 'review')
    return verdict && gate !== 'unreadable' ? `${dim('REVIEW')}\n${describeVerdict(verdict)}\n` : undefined;
  return kind === 'plan' && plan && !planShown ? `${dim('PLAN')}\n${clean(plan)}` : undefined;
}

function describeVerdict({ summary, findings }: Verdict): string {
  const lines = findings.map(({ path, line, body }) => `- ${path ? `${path}${line ? `:${line}` : ''}: ` : ''}${body}`);
  return clean([summary, ...lines].filter(Boolean).join('\n'));
}
