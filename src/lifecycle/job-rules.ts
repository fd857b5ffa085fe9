import { errors } from '../contracts/catalog/errors.ts';
import { holds } from '../contracts/catalog/holds.ts';
import type { Limit } from '../scheduling/limits.ts';
import { MAX_RATE_LIMIT_WAITS } from '../scheduling/limits.ts';
import type { AnyRecord, StoredCheck } from '../store/records.ts';
import type { Outcome, Rules } from './events.ts';
import { after, awaitBase, enter, fail, land, mergeFailureOf, settle } from './outcomes.ts';
import { followsByItself, isIn, ON_A_WORKER } from './state.ts';

/** Warnings that outlast the run that they came with. */
const LASTING_WARNINGS = [
  ...['model_hand_over', 'unseen_model', 'model_selection', 'budget_unenforced'],
  ...['uncommitted_changes', 'base_behind', 'project_file', 'worktree', 'base_moved_unchecked', 'ignored_files'],
];
/** These also outlast a run that follows by itself, so that whoever comes back to the card still sees them. */
const UNSEEN_WARNINGS = ['model_changed'];

const nextRun = () => enter('running', { next: 'run' });
const checking = (jobId: string) =>
  enter('running', { phase: 'check', jobId, error: undefined, checking: undefined, keptInReview: undefined });

/** The start and the end of runs and checks, and what happens during them. */
export const jobRules: Rules<
  | 'held'
  | 'start_failed'
  | 'run_started'
  | 'run_ready'
  | 'attached'
  | 'requests_changed'
  | 'executor_lost'
  | 'executor_found'
  | 'budget_reached'
  | 'run_ended'
  | 'check_requested'
  | 'check_started'
  | 'check_continued'
  | 'check_ended'
  | 'base_check_started'
> = {
  held: {
    from: ['queued', 'held', 'between'],
    apply(record, { by, hold }) {
      if (!by) return isIn(record, 'queued') ? undefined : enter('queued', { error: undefined });
      if (record.waitingFor === by && record.hold?.message === hold?.message) return undefined;
      // The error of a limit stays, since it says what the provider said.
      return enter('waiting', { waitingFor: by, hold, error: by === 'limit' ? record.error : undefined });
    },
  },
  start_failed: {
    from: ['backlog', 'queued', 'held', 'between', 'awaitingBase'],
    apply: (_, { error }) => fail(error),
  },
  run_started: {
    from: ['queued', 'held', 'between'],
    apply(record, { jobId, workflow = record.workflow }) {
      const [turn, ...queue] = record.queue;
      const lasting = followsByItself(turn) ? [...LASTING_WARNINGS, ...UNSEEN_WARNINGS] : LASTING_WARNINGS;
      const left = record.warnings.filter(({ kind }) => lasting.includes(kind));
      const cleared = { error: undefined, insists: undefined, keptInReview: undefined };
      return enter('running', { ...cleared, phase: 'setup', jobId, queue, workflow, warnings: left });
    },
  },
  run_ready: { from: ON_A_WORKER, apply: () => ({ change: { phase: 'agent' } }) },
  attached: { from: ON_A_WORKER, apply: (record) => after(record, { attached: true }, onWorker) },
  requests_changed: {
    from: ON_A_WORKER,
    apply: (record, { requests }) => onWorker({ ...record, requests, phase: 'agent' }),
  },
  executor_lost: {
    from: [...ON_A_WORKER, 'merging'],
    apply({ merge, phase, redBase, hold: shown }, { hold }) {
      if (hold.message === shown?.message) return undefined;
      // A task keeps its place in the merge queue.
      return merge ? { change: { hold } } : enter('waiting', { waitingFor: 'executor', hold, phase, redBase });
    },
  },
  executor_found: {
    from: ['unreachable', 'merging'],
    apply: (record) => (record.merge ? enter('merging') : onWorker(record)),
  },
  budget_reached: { from: ON_A_WORKER, apply: () => ({ change: { cutForBudget: true } }) },
  run_ended: {
    from: ON_A_WORKER,
    apply(record, facts, now) {
      const { status, stopping, error, limit, again, workflow = record.workflow } = facts;
      const isCutShort = limit ? waitsOut(record, limit) : record.cutForBudget && status === 'stopped';
      const goesOn = isCutShort && stopping !== 'stop' && again !== undefined && again.length > 0;
      const limitWaits = limit && goesOn ? (record.limitWaits ?? 0) + 1 : undefined;
      const ended = {
        jobId: undefined,
        requests: [],
        cutForBudget: undefined,
        attached: undefined,
        undelivered: facts.undelivered || undefined,
      };
      return after(record, { ...ended, error, workflow, limitWaits }, (task) => {
        const hasTurn = task.queue.length > 0;
        if (goesOn) return enter('running', { next: 'run', queue: again });
        if (stopping === 'interrupt' && hasTurn) return nextRun();
        if (stopping === 'stop' || status === 'stopped') return enter('stopped');
        if (status !== 'completed') return enter('failed');
        if (hasTurn) return nextRun();
        if (facts.repair)
          return enter('running', { next: 'run', queue: [facts.repair], repairs: (task.repairs ?? 0) + 1 });
        if (facts.isUnchanged && task.earlierLanding) return land(task, { cause: 'unchanged' }, now);
        return facts.needsCheck ? enter('running', { next: 'check' }) : settle(task, now);
      });
    },
  },
  check_requested: { action: () => 'check', apply: (_, { jobId }) => checking(jobId) },
  check_started: {
    from: ['between'],
    apply: ({ next }, { jobId }) => (next === 'check' ? checking(jobId) : undefined),
  },
  base_check_started: {
    from: ['awaitingBase'],
    apply: ({ redBase }, { jobId }) => ({ change: { ...checking(jobId).change, redBase } }),
  },
  check_continued: { from: ON_A_WORKER, apply: (_, { jobId }) => ({ change: { jobId } }) },
  check_ended: {
    from: ON_A_WORKER,
    apply(before, { stopping, result, error, repair, restoreTests, redBase }, now) {
      const mergeFailure = mergeFailureAfter(before, result);
      const record = { ...before, mergeFailure };
      // A pass on the task's own files says nothing against a failure of the merged ones.
      const merged = mergeFailureOf(record)?.checkResult;
      const checkResult =
        result?.passed && merged && (result.quick || merged.command === result.command)
          ? { ...merged, evidence: result.evidence }
          : (result ?? record.checkResult);
      return after(record, { jobId: undefined, checking: undefined, checkResult, mergeFailure }, (task) => {
        const repairs = task.repairs ?? 0;
        if (stopping === 'stop') return enter('stopped');
        if (task.queue.length > 0) return nextRun();
        if (redBase) return awaitBase(task, redBase);
        if (restoreTests) return enter('running', { next: 'run', queue: [restoreTests], testsSentBack: true });
        if (!result) return stopping ? enter('stopped') : error ? fail(error) : settle(task, now);
        if (result.passed) return settle(task, now);
        if (repair) return enter('running', { next: 'run', queue: [repair], repairs: repairs + 1 });
        return fail(errors.checkFailed(task.id, result, repairs).info);
      });
    },
  },
};

/** A task that took in the base, and changed nothing, has the very files that failed. A quick check can't clear them. */
function mergeFailureAfter({ mergeFailure, examinedTip }: AnyRecord, result: StoredCheck | undefined) {
  const failed = mergeFailure?.checkResult;
  if (!failed || !result?.quick || result.tree !== failed.tree) return mergeFailure;
  const { tree } = result;
  return { ...mergeFailure, tree, onto: examinedTip ?? mergeFailure.onto, checkResult: { ...failed, taskTree: tree } };
}

/** A job that can be heard is running, unless its agent waits for a person. */
function onWorker({ id, attached, requests, phase, redBase }: AnyRecord): Outcome {
  if (attached) return enter('waiting', { phase, waitingFor: 'terminal', hold: holds.inTerminal(id) });
  const waitingFor = requests[0] && (requests[0].kind === 'permission' ? 'permission' : 'answer');
  return enter(waitingFor ? 'waiting' : 'running', { requests, phase, waitingFor, redBase });
}

/** Whoever starts a task by hand is there to hear at once that they are signed out. */
function waitsOut({ unattended, limitWaits = 0 }: AnyRecord, limit: Limit): boolean {
  if (limit === 'sign_in') return unattended === true;
  return limit === 'usage_limit' || limitWaits < MAX_RATE_LIMIT_WAITS;
}
