import type { AgentRequest, Run } from '../../contracts/conversations.ts';
import { afterWait } from '../../contracts/run-time.ts';
import { toolSubject } from '../../contracts/tools.ts';
import type { JobEvent } from '../../contracts/worker-jobs.ts';
import type { ConversationRecord, RunRecord } from '../../store/records.ts';
import type { Services } from '../services.ts';
import type { ConversationChange } from './conversations.ts';
import { isAside } from './hand-over.ts';
import { followsByItself } from './messages.ts';

type EventOf<Type extends JobEvent['type']> = Extract<JobEvent, { type: Type }>;

/** Stores one event of a run, with what it changes about the run and its conversation. */
export class RunEvent {
  readonly #services: Services;
  readonly #record: RunRecord;
  readonly #conversation: ConversationRecord;
  readonly #scope: { runId: string; provider: string };
  readonly #at: string;

  constructor(services: Services, record: RunRecord, at: string) {
    this.#services = services;
    this.#record = record;
    this.#conversation = services.conversations.get(record.conversationId);
    this.#scope = { runId: record.run.id, provider: record.run.provider };
    this.#at = at;
  }

  store(event: JobEvent): void {
    const { conversations, store } = this.#services;
    const { id, requests } = this.#conversation;
    if (this.#conversation.warnings.length > 0) conversations.withdraw(id, 'silent');
    if (event.type === 'worktree') this.#update({ worktree: event.path, workspacePath: event.path });
    else if (event.type === 'ready') this.#ready(event);
    else if (event.type === 'model') this.#model(event);
    else if (event.type === 'session') this.#session(event);
    else if (event.type === 'reported_model') this.#reportedModel(event);
    else if (event.type === 'usage') this.#patchRun({ usage: event.usage });
    else if (event.type === 'warning') conversations.warn(id, event, this.#scope, this.#at);
    else if (event.type !== 'started' && event.type !== 'ended') conversations.emit(id, event, this.#scope, this.#at);

    if (event.type === 'complete') store.runs.patch(this.#record.run.id, { finished: true });
    if (event.type === 'request') this.#waitFor([...requests, event.request]);
    if (event.type === 'request_settled') this.#waitFor(requests.filter((request) => request.id !== event.requestId));
    const activity = activityOf(event, this.#conversation);
    if (activity && activity !== this.#conversation.activity) this.#update({ activity });
    if ((activity || event.type === 'complete' || event.type === 'request') && !this.#record.began) {
      store.runs.patch(this.#record.run.id, { began: true });
    }
  }

  #ready({ snapshot }: EventOf<'ready'>): void {
    const before = snapshot?.commit ?? this.#record.before;
    this.#services.store.runs.patch(this.#record.run.id, { before, found: snapshot ?? 'pristine' });
    this.#update({ phase: 'agent' });
  }

  /** A deviation is warned of once, however many follow-ups share it. */
  #model({ decision, warning }: EventOf<'model'>): void {
    const { conversations } = this.#services;
    const { id, modelWarningKey } = this.#conversation;
    const { provider, executor } = this.#record.run;
    const { outcome, reason, requested, fallback } = decision;
    const key = warning && JSON.stringify([provider, executor, outcome, reason, requested, fallback]);
    const isRepeat = warning && key === modelWarningKey && this.#effectiveBefore() === decision.effective;
    this.#patchRun({ model: decision });
    conversations.emit(id, { type: 'model', decision }, this.#scope, this.#at);
    if (!warning && followsByItself(this.#record.turns.at(-1))) return;
    if (!warning) conversations.withdraw(id, 'model_selection');
    else if (!isRepeat)
      conversations.warn(id, { kind: 'model_selection', message: warning, decision, executor }, this.#scope, this.#at);
    this.#update({ modelWarningKey: key });
  }

  #effectiveBefore(): string | undefined {
    const runs = this.#services.store.runs.list(this.#conversation.id).filter(({ run }) => run.model);
    const decided = runs.findLast(({ run }) => run.step === this.#record.run.step) ?? runs.at(-1);
    return decided?.run.model?.effective;
  }

  #session({ handle, resumeCommand }: EventOf<'session'>): void {
    if (isAside(this.#record)) return;
    const { provider, executor } = this.#record.run;
    const folder = this.#services.workspaces.folderOf(this.#conversation);
    this.#update({ session: { provider, executor, folder, handle, resumeCommand } });
  }

  #reportedModel({ model, role, differs }: EventOf<'reported_model'>): void {
    const { reportedModels, helperModels = [], provider, executor, model: decision } = this.#record.run;
    const isNew = !reportedModels.includes(model);
    if (!isNew && (role === 'helper' || !helperModels.includes(model))) return;
    const helpers = role === 'helper' ? [...helperModels, model] : helperModels.filter((other) => other !== model);
    this.#patchRun({
      reportedModels: isNew ? [...reportedModels, model] : reportedModels,
      helperModels: helpers.length > 0 ? helpers : undefined,
    });
    if (role === 'helper' || !differs) return;
    const expected = decision?.effective ?? reportedModels[0] ?? 'another model';
    const message = `On the ${executor} executor, ${provider} says that ${model} answered, where ${expected} was set. To stop a run when this happens, use --exact-model.`;
    this.#services.conversations.warn(
      this.#conversation.id,
      { kind: 'model_changed', message, decision, executor },
      this.#scope,
      this.#at,
    );
  }

  #waitFor(requests: AgentRequest[]): void {
    const [first] = requests;
    const waitingFor = first && (first.kind === 'permission' ? 'permission' : 'answer');
    const { run } = this.#record;
    this.#patchRun(first ? { waitingSince: run.waitingSince ?? this.#at } : afterWait(run, this.#at));
    this.#update({ requests, status: first ? 'waiting' : 'running', phase: 'agent', waitingFor });
  }

  #patchRun(change: Partial<Run>): void {
    const { kind, id, projectId } = this.#conversation;
    this.#services.store.runs.patch(this.#record.run.id, { run: { ...this.#record.run, ...change } });
    this.#services.store.events.changed(kind, id, projectId);
  }

  #update(change: ConversationChange): void {
    this.#services.conversations.update(this.#conversation.id, change);
  }
}

function activityOf(event: JobEvent, conversation: ConversationRecord): string | undefined {
  if (event.type === 'stream') return 'Writing';
  if (event.type === 'thinking') return 'Thinking';
  if (event.type !== 'tool_use') return undefined;
  return `${event.tool.name} ${toolSubject(event.tool, conversation.kind === 'task' ? conversation.worktree : undefined)}`.trim();
}
