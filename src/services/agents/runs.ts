import { createHash } from 'node:crypto';
import type { Run } from '../../contracts/conversations.ts';
import type { ErrorInfo } from '../../contracts/errors.ts';
import { toErrorInfo } from '../../contracts/failure.ts';
import type { ProjectSettings } from '../../contracts/projects.ts';
import type { JobEvent, JobResult, RunJob, SessionHandle } from '../../contracts/worker-jobs.ts';
import { newId } from '../../platform/ids.ts';
import type { ProviderDescriptor } from '../../providers/provider.ts';
import type { ConversationRecord, JobRecord, RunRecord, Turn } from '../../store/records.ts';
import { LOCAL } from '../jobs/executors.ts';
import type { JobHandler } from '../jobs/jobs.ts';
import { Service } from '../service.ts';
import type { Services } from '../services.ts';
import type { StepRuns } from '../workflows/step-runs.ts';
import type { ResolvedAgent } from './agent-resolver.ts';
import { handOver, isAside, lineage } from './hand-over.ts';
import { readImage, textOf } from './messages.ts';
import { RunEvent } from './run-events.ts';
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

const interrupted = ({ id, kind }: { id: string; kind: 'task' | 'chat' }): ErrorInfo => ({
  code: 'RUN_INTERRUPTED',
  message: 'The run was interrupted: its worker ended, as when the machine restarts. Its files are kept.',
  suggestion: kind === 'task' ? `Carry on with \`signalbox task retry ${id}\`.` : 'Retry, or send another message.',
  retryable: true,
});

/** Carries one prompt of a task or a chat to a worker, and its outcome back. */
export class Runs extends Service implements JobHandler {
  constructor(services: Services) {
    super(services);
    services.jobs.register('run', this);
  }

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
      const unheard = aside ? [] : this.unheardTurns(conversation);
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
        warnings: conversation.warnings.filter(({ kind }) => LASTING_WARNINGS.includes(kind)),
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

  /** Messages of a run that ended before any agent answered. They go with the next. */
  unheardTurns({ tipRunId, fresh }: ConversationRecord): Turn[] {
    const tip = tipRunId && !fresh ? this.get(tipRunId) : undefined;
    return tip && !tip.began ? tip.turns : [];
  }

  get(runId: string | undefined): RunRecord {
    const record = runId && this.store.runs.get(runId);
    if (!record) throw new Error(`There is no run ${runId}.`);
    return record;
  }

  async specify({ conversationId: id, runId }: JobRecord) {
    const { conversations, resolver, workspaces, providers, environments, executors, settings, projects } =
      this.services;
    const { kind, projectId } = conversations.get(id);
    const agent = this.services.taskAccess.grant(conversations.get(id), resolver.resolve(this.get(runId).choice, kind));
    resolver.refuseIfUnable(agent);
    const [planned, baseEnv] = await Promise.all([
      kind === 'task' ? workspaces.plan(id) : undefined,
      environments.of(projectId),
    ]);
    const where = planned?.plan ?? projects.get(projectId).path;
    const { prompt, instructions, instructionsChanged } = await this.#words(this.get(runId), agent, planned?.settings);

    const conversation = conversations.get(id);
    const before = typeof where === 'string' ? undefined : (where.snapshot?.commit ?? where.head);
    const record = this.store.runs.patch(this.get(runId).run.id, { before });
    const aside = isAside(record);
    const setup = providers.setup(agent.provider.name, baseEnv);
    const { silenceWarningSeconds, silenceTimeoutSeconds, sessionIdleSeconds } = settings.get();
    const spec: RunJob = {
      kind: 'run',
      conversationId: id,
      executor: conversation.executor,
      where,
      agent: { ...setup, env: { ...setup.env, ...agent.env } },
      options: { ...agent.options, instructions },
      model: agent.model,
      resume: aside ? undefined : this.#sessionToResume(conversation, agent.provider),
      handOver: handOver(this.store, conversation, record),
      prompt,
      instructionsChanged,
      aside,
      images: record.turns.flatMap(({ images = [] }) => images.map((image) => readImage(this.store, image.id))),
      silenceWarningMs: silenceWarningSeconds * 1000,
      silenceTimeoutMs: silenceTimeoutSeconds * 1000,
      keepSessionMs: aside ? 0 : sessionIdleSeconds * 1000,
    };
    return { place: executors.placeOf(conversation), spec };
  }

  onEvent({ runId }: JobRecord, event: JobEvent, at: string): void {
    new RunEvent(this.services, this.get(runId), at).store(event);
  }

  async collect({ conversationId: id, runId, stopping }: JobRecord, ended: JobResult) {
    const { conversations, workspaces, progress, stepRuns, gate } = this.services;
    const wasTooLate = stopping === 'interrupt' && ended.status === 'stopped' && this.get(runId).finished;
    const result: JobResult = wasTooLate ? { ...ended, status: 'completed' } : ended;
    const saved =
      conversations.get(id).kind === 'task' ? await workspaces.afterJob(id, result, this.get(runId).before) : undefined;
    const step = saved && (await stepRuns.collect(this.get(runId), result, saved.change));
    return (job: JobRecord) => {
      const status = step?.error ? 'failed' : job.stopping === 'stop' ? 'stopped' : result.status;
      const failure = status === 'failed' ? (step?.error ?? result.error) : undefined;
      const error = status === 'interrupted' ? interrupted(conversations.get(id)) : failure;
      if (saved) conversations.update(id, saved.change);
      step?.apply(status === 'completed');
      this.#end(this.get(runId), status, error);
      if (saved?.change.snapshot) workspaces.recordRun(id, this.get(runId));
      if (!gate.afterRun(job, this.get(runId))) progress.afterRun(job, { status, error, settings: saved?.settings });
    };
  }

  /** All that the agent is told: the message with what its step adds, and the project's and the profile's instructions. */
  async #words(record: RunRecord, agent: ResolvedAgent, settings: ProjectSettings | undefined) {
    const { conversations, projectContext, stepRuns } = this.services;
    const conversation = conversations.get(record.conversationId);
    const message = textOf(this.store, record.turns);
    const [context, prompt] = await Promise.all([
      projectContext.textFor(conversation, settings),
      conversation.kind === 'task' ? stepRuns.prompt(conversation, record, message) : message,
    ]);
    const instructions = [context, agent.options.instructions].filter(Boolean).join('\n\n') || undefined;
    const hash = instructions && createHash('sha256').update(instructions).digest('base64');
    if (hash !== record.instructions) this.store.runs.patch(record.run.id, { instructions: hash });
    const heard = lineage(this.store, record.previousId).findLast(({ began }) => began);
    return { prompt, instructions, instructionsChanged: heard?.instructions !== hash };
  }

  #end(record: RunRecord, status: Run['status'], cause: ErrorInfo | undefined): void {
    const { conversations } = this.services;
    const { run, conversationId: id, choice, began } = record;
    const conversation = conversations.get(id);
    const scope = { runId: run.id, provider: run.provider };
    const endedAt = new Date();
    const error = cause && { ...cause, provider: cause.provider ?? run.provider };
    const asked = record.step
      ? this.services.workflows.choiceFor(conversation, record.turns.at(-1))
      : conversation.choice;
    const isDefault = began && !asked.model && !asked.profile;
    for (const request of conversation.requests)
      conversations.emit(id, { type: 'request_settled', requestId: request.id }, scope);
    if (error) conversations.emit(id, { type: 'error', error }, scope);
    conversations.emit(id, { type: 'run_ended', status, usage: run.usage }, scope);
    this.store.runs.patch(run.id, {
      run: { ...run, status, error, endedAt: endedAt.toISOString() },
      endSeq: this.store.events.head,
    });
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
      durationMs: conversation.durationMs + endedAt.getTime() - Date.parse(run.startedAt),
      defaultChoice:
        conversation.defaultChoice ?? (isDefault ? { model: choice.model, profile: choice.profile } : undefined),
      // A session that never got to answer may lack the history that it was handed.
      session: began || conversation.session?.handle.id === record.resumedId ? conversation.session : undefined,
    });
  }

  /** A session goes only to the provider that made it, where it was made. */
  #sessionToResume(conversation: ConversationRecord, provider: ProviderDescriptor): SessionHandle | undefined {
    const { session, executor } = conversation;
    if (session?.provider !== provider.name || session.executor !== executor) return undefined;
    const hasMoved = session.folder !== this.services.workspaces.folderOf(conversation);
    return hasMoved && provider.capabilities.resume === 'same-folder' ? undefined : session.handle;
  }
}
