import { describeBudget } from '../../contracts/budget-text.ts';
import { describeEvidence } from '../../contracts/evidence-text.ts';
import { formatAgo, formatDuration } from '../../contracts/figures.ts';
import { isMendable } from '../../contracts/flags.ts';
import { runMs, taskMs } from '../../contracts/run-time.ts';
import { can } from '../../contracts/task-actions.ts';
import type { Task } from '../../contracts/tasks.ts';
import { counted, listSome } from '../../contracts/text.ts';
import { facts, stdout, table } from '../terminal/output.ts';
import { clean, indent, oneLine } from '../terminal/text.ts';
import { describeCost, describeModel, describeRequest, describeWarning } from './conversation.ts';
import { describeError } from './error.ts';
import { pullRequestFacts, pullRequestTrouble } from './pull-request.ts';
import { describeGate, describeRace, describeSteps } from './workflow.ts';

const { bold, cyan, dim, green, red, yellow } = stdout.colors;

const STATUS_COLORS: Record<Task['status'], (text: string) => string> = {
  backlog: dim,
  queued: dim,
  running: cyan,
  waiting: yellow,
  review: green,
  merging: cyan,
  done: green,
  failed: red,
  stopped: yellow,
};

export function describeStatus({ status, waitingFor, deletedAt, proposed, workflow }: Task): string {
  if (workflow?.created) return green('accepted');
  if (deletedAt) return dim(status === 'done' ? 'done, deleted' : 'deleted');
  if (proposed) return yellow('proposed');
  return STATUS_COLORS[status](status === 'waiting' && waitingFor ? `waiting for ${waitingFor}` : status);
}

export function headline(task: Task): string {
  return `${bold(task.id)}  ${describeStatus(task)}  ${oneLine(task.title)}`;
}

export function describeChanges({ diff }: Task): string | undefined {
  if (!diff) return undefined;
  if (diff.files === 0) return 'no files changed';
  return `${counted(diff.files, 'file')} changed, ${green(`+${diff.additions}`)} ${red(`-${diff.deletions}`)}`;
}

function describeCheck({ check, checkResult }: Task): string {
  const command = checkResult
    ? dim(` (${checkResult.quick ? 'the quick check only: ' : ''}${oneLine(checkResult.command, 80)})`)
    : '';
  const stale = yellow('stale: the files have changed since');
  return { none: 'unchecked', passed: green('passed'), failed: red('failed'), stale }[check] + command;
}

function nextCommands(task: Task): string[] {
  const { id } = task;
  if (task.workflow?.created) return ['list --status backlog'];
  if (task.deletedAt) return can(task, 'restore') ? [`restore ${id}`] : [];
  if (task.request?.kind === 'question') return [`answer ${id} TEXT`];
  if (task.request) return [`approve ${id}`, `deny ${id}`];
  if (task.waitingFor === 'approval') {
    const kind = task.workflow?.steps[task.workflow.step]?.kind;
    const look = kind === 'plan' || kind === 'breakdown' ? `plan ${id} --edit` : `diff ${id}`;
    return [look, `approve ${id}`, `deny ${id} REASON`];
  }
  if (task.race && !task.race.picked && task.status === 'review') return [`race ${id}`, 'pick ID'];
  if (task.waitingFor === 'base') return [`fix-base ${id}`, `retry ${id}`];
  if (task.waitingFor === 'terminal') return [`attach ${id}`, `stop ${id}`];
  if (task.waitingFor === 'budget') return task.diff?.files ? [`diff ${id}`, `stop ${id}`] : [`stop ${id}`];
  switch (task.status) {
    case 'backlog':
      return task.proposed ? [`accept ${id}`, `start ${id}`, `delete ${id}`] : [`start ${id}`];
    case 'review':
      if (task.flags?.some(isMendable)) return [`diff ${id}`, `resolve ${id}`];
      if (task.pullRequest?.state === 'open') return [`${task.pushed?.current ? 'pr' : 'push'} ${id}`];
      if (task.diff?.files === 0) return [`send ${id} MESSAGE`];
      if (task.conflicts?.length || task.error?.code.match(/CONFLICT|CHECK_FAILED|COMMIT_REFUSED/))
        return [`diff ${id}`, `resolve ${id}`];
      return [`diff ${id}`, task.check === 'failed' ? `send ${id} MESSAGE` : `merge ${id}`];
    case 'failed':
    case 'stopped':
      return [`retry ${id}`];
    case 'done':
      return [];
    default:
      return [`log ${id} --follow`];
  }
}

function next(task: Task): string {
  return nextCommands(task)
    .map((command) => cyan(`signalbox task ${command}`))
    .join(dim(task.status === 'review' ? ', then ' : ' or '));
}

function outcomeFacts(task: Task) {
  const run = task.runs.at(-1);
  return {
    Held: task.holdReason && oneLine(task.holdReason),
    Workflow: describeSteps(task),
    Race: describeRace(task),
    Model: run && describeModel(run),
    Time: run && formatDuration(taskMs(task)),
    Cost: run && describeCost(task.usage),
    Changes: describeChanges(task),
    Check: run && describeCheck(task),
    Evidence: task.evidence && oneLine(describeEvidence(task.evidence), 600),
    'Stacked on': task.stackedOn?.join(', '),
    Behind: !!task.behind && `${counted(task.behind, 'commit')} of ${oneLine(task.baseBranch)}`,
    Conflicts: !!task.conflicts?.length && red(oneLine(task.conflicts.join(', '))),
    'Conflicts with': task.conflictsWith
      ?.map(({ taskId, files }) => `${yellow(taskId)} in ${oneLine(listSome(files, 3))}`)
      .join('; '),
    ...pullRequestFacts(task),
    Landed: task.landed && `${task.landed.commit.slice(0, 10)} on ${oneLine(task.baseBranch)}`,
    Reverted: task.reverted?.commit.slice(0, 10),
  };
}

/** What a person must not miss. `shown` holds the messages that are on the screen already. */
function concerns(task: Task, shown: ReadonlySet<string> = new Set()): string[] {
  return [
    ...[...task.warnings, ...(task.flags ?? [])]
      .filter(({ message }) => !shown.has(message))
      .map(({ message }) => describeWarning(message)),
    ...(task.error && !shown.has(task.error.message) ? [describeError(task.error, stdout.colors)] : []),
    ...(task.request ? [describeRequest(task.request, task.worktree)] : []),
  ];
}

/** After a command that changed a task. */
export function taskLine(task: Task): string {
  const details = facts({
    Held: task.holdReason && oneLine(task.holdReason),
    Race: describeRace(task),
    Added: task.workflow?.created?.join(', '),
    Next: next(task),
  });
  const error = task.status === 'failed' && !task.deletedAt && task.error && describeError(task.error, stdout.colors);
  return [headline(task), error, indent(details)].filter(Boolean).join('\n');
}

export function taskSummary(task: Task, shown?: ReadonlySet<string>): string {
  const details = facts({ ...outcomeFacts(task), Next: next(task) });
  const gate = describeGate(task, { planShown: shown !== undefined });
  return [...concerns(task, shown), gate, headline(task), indent(details)].filter(Boolean).join('\n');
}

export function taskDetails(task: Task): string {
  const base = `${task.baseBranch}${task.baseCommit ? ` at ${task.baseCommit.slice(0, 10)}` : ''}`;
  const text = (value?: string) => value && clean(value).replaceAll('\n', ' ');
  const details = facts({
    Doing: text(task.activity),
    Chosen: text(task.profile ? `profile ${task.profile}` : task.model),
    ...outcomeFacts(task),
    Permissions: task.permissions,
    Tests: task.mayChangeTests && 'it may change them',
    Executor: task.executor,
    Base: text(base),
    Branch: text(task.branch),
    Worktree: text(task.worktree),
    Ticket: text([task.reference?.key, task.reference?.url].filter(Boolean).join(' ')),
    'Proposed by': task.proposedBy,
    After: task.dependsOn.join(', '),
    Priority: task.priority !== 0 && String(task.priority),
    Budget: describeBudget(task.budget),
    Labels: text(task.labels.join(', ')),
    Queued: task.queuedMessages.length > 0 && counted(task.queuedMessages.length, 'message'),
    Resume: text(task.resumeCommand),
    Next: next(task),
  });
  const runs = task.runs.map((run) => [
    String(run.number),
    run.rewound ? `${run.status}, rewound` : run.status,
    run.endedAt ? formatDuration(runMs(run)) : '',
    describeModel(run),
  ]);
  return [
    `${headline(task)}\n${indent(details)}`,
    concerns(task).join('\n'),
    describeGate(task),
    runs.length > 0 && table(['Run', 'Status', 'Time', 'Model'], runs),
    `${dim('PROMPT')}\n${clean(task.prompt).trimEnd()}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

export function taskTable(tasks: Task[]): string {
  return table(
    ['Id', 'Status', 'Provider', 'Check', 'Updated', 'Title'],
    tasks.map((task) => [
      task.id,
      [describeStatus(task), pullRequestTrouble(task)].filter(Boolean).join(', '),
      task.provider ?? '-',
      task.check === 'none' ? '-' : task.check,
      formatAgo(task.updatedAt),
      oneLine(task.title, Math.max(30, stdout.width - 60)),
    ]),
  );
}
