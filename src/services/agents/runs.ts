import type { Run } from '../../contracts/conversations.ts';
import type { ErrorInfo } from '../../contracts/errors.ts';
import { toErrorInfo } from '../../contracts/failure.ts';
import { afterWait, runMs } from '../../contracts/run-time.ts';
import { newId } from '../../platform/ids.ts';
import type { RunRecord } from '../../store/records.ts';
import { LOCAL } from '../executors/executors.ts';
import { Service } from '../service.ts';
import type { StepRuns } from '../workflows/step-runs.ts';
import type { ResolvedAgent } from './agent-resolver.ts';
import { isAside } from './hand-over.ts';
import { followsByItself, textOf } from './messages.ts';
import { addUsage } from './usage.ts';

/** Warnings that outlast the run that they came with. */
const LASTING_WARNINGS = [
  'model_hand_over',
  'budget_unenforced',
  'model_selection',
  'uncommitted_changes',
  'base_behind',
  'project_file',
  'worktree',
];

/** These also outlast a run that follows by itself, so that whoever comes back to the card still sees them. */
const UNSEEN_WARNINGS = ['model_changed'];

/** Begins and ends the record of each run. `RunJobs` does what lies between. */
export class Runs extends Service {
  /** Starts a run for the first turn in the conversation's queue. */
  begin(id: string): void {
    const { conversations, resolver, jobs, stepRuns } = this.services;
    const conversation = conversations.get(id);
    const [turn, ...queue] = conversation.queue;
    if (!turn) throw new Error(`Nothing is queued for ${id}.`);
    let cast: ReturnType<StepRuns['cast']>;
    let agent: ResolvedAgent;
    try {
      cast = stepRuns.cast(conversation, turn);
      resolver.refuseIfRemoved(conversation, cast.choice);
      agent = resolver.resolve(cast.choice, conversation.kind);
    } catch (error) {
      conversations.fail(id, toErrorInfo(error));
      return;
    }

    this.store.transaction(() => {
      const { executor, lastRunId, tipRunId, fresh } = conversation;
      const { choice, step, workflow } = cast;
      const aside = isAside(cast);
      const number = (lastRunId ? this.get(lastRunId).run.number : 0) + 1;
      const provider = agent.provider.name;
      const run: Run = {
        id: newId(),
        number,
        provider,
        executor,
        profile: choice.profile,
        thinking: agent.options.thinking,
        step: step?.name,
        status: 'running',
        reportedModels: [],
        startedAt: new Date().toISOString(),
      };
      const resumedId = conversation.session?.handle.id;
      const unheard = aside ? [] : this.services.turns.unheard(conversation);
      const turns = [...unheard.filter((other) => other.id !== turn.id), turn];
      this.store.runs.put(
        run.id,
        { run, conversationId: id, choice, turns, previousId: tipRunId, fresh, resumedId, step },
        id,
      );
      conversations.update(id, {
        status: 'running',
        phase: 'setup',
        queue,
        provider,
        error: undefined,
        activity: undefined,
        lastRunId: run.id,
        ...(!aside && { tipRunId: run.id, fresh: undefined }),
        ...(workflow && { workflow }),
        warnings: conversation.warnings.filter(
          ({ kind }) => LASTING_WARNINGS.includes(kind) || (followsByItself(turn) && UNSEEN_WARNINGS.includes(kind)),
        ),
        jobId: jobs.create({ kind: 'run', handler: 'run', conversationId: id, runId: run.id }),
      });
      const scope = { runId: run.id, provider };
      conversations.emit(
        id,
        { type: 'message', content: textOf(this.store, [turn]), from: turn.from, images: turn.images },
        scope,
      );
      conversations.emit(id, { type: 'run_started', number, executor }, scope);
      if (step?.undone) {
        const message = `${agent.provider.label} can't be held to read-only, so whatever it changes in the worktree during this step is undone afterwards.`;
        conversations.emit(id, { type: 'notice', kind: 'read_only', message }, scope);
      }
      if (agent.ignored.length > 0)
        conversations.warn(id, { kind: 'option_ignored', message: agent.ignored.join(' ') }, scope);
    });
  }

  get(runId: string | undefined): RunRecord {
    const record = runId && this.store.runs.get(runId);
    if (!record) throw new Error(`There is no run ${runId}.`);
    return record;
  }

  end(record: RunRecord, status: Run['status'], cause: ErrorInfo | undefined): void {
    const { conversations } = this.services;
    const { run, conversationId: id, choice, began } = record;
    const conversation = conversations.get(id);
    const scope = { runId: run.id, provider: run.provider };
    const endedAt = new Date().toISOString();
    const error = cause && { ...cause, provider: cause.provider ?? run.provider };
    const ended = { ...run, ...afterWait(run, endedAt), status, error, endedAt };
    const asked = record.step
      ? this.services.workflows.choiceFor(conversation, record.turns.at(-1))
      : conversation.choice;
    const isDefault = began && !asked.model && !asked.profile;
    for (const request of conversation.requests)
      conversations.emit(id, { type: 'request_settled', requestId: request.id }, scope);
    if (error) conversations.emit(id, { type: 'error', error }, scope);
    conversations.emit(id, { type: 'run_ended', status, usage: run.usage }, scope);
    this.store.runs.patch(run.id, { run: ended, endSeq: this.store.events.head });
    const isUnusable = /_NOT_(INSTALLED|AUTHENTICATED)$/.test(error?.code ?? '');
    if (run.executor === LOCAL && (isUnusable || status === 'completed'))
      this.services.probes.heardFromRun(run.provider, !isUnusable);
    conversations.withdraw(id, 'silent');
    conversations.update(id, {
      jobId: undefined,
      requests: [],
      activity: undefined,
      error,
      usage: addUsage(conversation.usage, run.usage),
      durationMs: conversation.durationMs + runMs(ended),
      defaultChoice:
        conversation.defaultChoice ?? (isDefault ? { model: choice.model, profile: choice.profile } : undefined),
      // A session that never got to answer may lack the history that it was handed.
      session: began || conversation.session?.handle.id === record.resumedId ? conversation.session : undefined,
    });
  }
}
