import type { EventOf } from '../../contracts/events.ts';
import { isActive } from '../../contracts/task-status.ts';
import type { StoredEvent } from '../../store/event-log.ts';
import type { ConversationRecord, TaskRecord } from '../../store/records.ts';
import { Service } from '../service.ts';
import type { Services } from '../services.ts';
import { KeepAwake } from './keep-awake.ts';
import { schedule } from './schedule.ts';
import { isAtWork, isHeld, Situation, type TaskCandidate } from './situation.ts';
import { midnight } from './spending.ts';

/** A change to one of these can let a task start. */
const SUBJECTS = ['auto', 'pause', 'provider', 'profile', 'settings', 'executor', 'project'];
/** A run reports its last usage just before it ends, and is given time to end. */
const USAGE_DELAY_MS = 500;
/** Timers stand still while the machine sleeps, so a long wait looks at the clock now and then. */
const LONGEST_TIMER_MS = 5 * 60_000;
const RETRY_MS = 5000;
/** The machine is kept awake through a limit that ends this soon. */
const AWAKE_FOR_LIMIT_MS = 6 * 3_600_000;
const PROBE_FRESH_MS = 10 * 60_000;

/** Decides when each run begins, and says why one can't yet. With nothing to wait for, it has no timer. */
export class Scheduler extends Service {
  readonly #awake = new KeepAwake();
  /** By project: when auto mode last started a task, and when the default provider was last looked for. */
  readonly #servedAt = new Map<string, number>();
  readonly #probedAt = new Map<string, number | 'probing'>();
  #alarm: { at: number; timer: NodeJS.Timeout } | undefined;
  /** Something has changed that the reasons on cards depend on. */
  #hasNews = false;
  #pausesTold = '[]';
  #state: 'recovering' | 'open' | 'closed' = 'recovering';

  constructor(services: Services) {
    super(services);
    services.conversations.onStatus((record) => this.#onStatus(record));
    services.store.events.subscribe((events) => {
      for (const event of events) if (event.conversationId === null) this.#onChange(event);
    });
  }

  resume(): void {
    this.#state = 'open';
    this.#pass();
  }

  /** Nothing more starts by itself. */
  close(): void {
    this.#state = 'closed';
    clearTimeout(this.#alarm?.timer);
    this.#awake.release();
  }

  /** The one way to the next run of a conversation. Its turn is first in the queue. A chat is never held. */
  proceed(id: string): void {
    const conversation = this.services.conversations.get(id);
    if (conversation.kind === 'chat') this.services.runs.begin(id);
    else this.services.admission.admit(conversation);
  }

  /** From now on the task is a person's, and not auto mode's. With `retry`, it tries even a provider at its limit. */
  takeByHand(id: string, { retry = false } = {}): void {
    const { conversations } = this.services;
    const task = conversations.task(id);
    if (isActive(task) && !isHeld(task)) return;
    const insists = (retry && task.lastRunId !== undefined) || undefined;
    if (task.unattended || task.insists !== insists || task.limitWaits || task.resolves)
      conversations.update(id, { unattended: undefined, limitWaits: undefined, resolves: undefined, insists });
    this.#admit(id);
  }

  /** For one reading of any number of tasks: why each is not starting, or not landing. */
  holdReasons(): (task: TaskRecord) => string | undefined {
    const { autoMode, autoMerge } = this.services;
    let situation: Situation | undefined;
    return (task) => {
      if (task.deletedAt) return undefined;
      if (task.status === 'review') return task.holdReason ?? autoMerge.holdReason(task);
      const auto = task.status === 'backlog' ? autoMode.settings(task.projectId) : undefined;
      if (!auto?.on && !(task.status === 'queued' && isHeld(task))) return task.holdReason;
      if (task.proposed) return 'An agent proposed it, so auto mode waits for you to accept it.';
      if (auto?.paused) return auto.paused;
      situation ??= new Situation(this.services);
      const candidate = situation.candidate(task);
      const decision = situation.decide(candidate);
      return 'hold' in decision ? situation.explain(candidate, decision) : 'About to start.';
    };
  }

  /** Looks at everything again, soon. Any number of calls make one look. */
  wake(): void {
    this.#hasNews = true;
    this.#lookIn(0);
  }

  /** An edit that frees a held task is answered with the task already on its way. */
  reconsider(id: string): void {
    if (this.#state === 'open' && isHeld(this.services.conversations.get(id))) this.#pass();
  }

  #lookIn(ms: number): void {
    const delay = Math.ceil(Math.min(Math.max(ms, 0), LONGEST_TIMER_MS));
    const at = Date.now() + delay;
    if (this.#state !== 'open' || (this.#alarm && this.#alarm.at <= at)) return;
    clearTimeout(this.#alarm?.timer);
    this.#alarm = { at, timer: setTimeout(() => this.#pass(), delay).unref() };
  }

  #onStatus({ id, status }: ConversationRecord): void {
    // A start by hand is answered with the task already running.
    if (status === 'queued' && !this.#isUnattended(id)) this.#admit(id);
    this.wake();
  }

  #isUnattended(id: string): boolean {
    const record = this.services.conversations.get(id);
    return record.kind === 'task' && record.unattended === true;
  }

  #admit(id: string): void {
    try {
      if (isHeld(this.services.conversations.get(id))) this.proceed(id);
    } catch (error) {
      this.services.log('Queued work could not be started', error);
    }
  }

  #onChange({ data }: StoredEvent): void {
    const { backlogs, budgets } = this.services;
    const { subject, id } = JSON.parse(data) as EventOf<'changed'>;
    if (SUBJECTS.includes(subject)) this.wake();
    const task = subject === 'task' && id ? this.store.conversations.get(id) : undefined;
    if (task?.kind !== 'task') return;
    if (backlogs.onChange(task) || isHeld(task) || task.deletedAt || task.status === 'done') this.wake();
    else if (isAtWork(task) && budgets.appliesTo(task)) this.#lookIn(USAGE_DELAY_MS);
  }

  #pass(): void {
    clearTimeout(this.#alarm?.timer);
    this.#alarm = undefined;
    try {
      const situation = new Situation(this.services);
      this.#startWhatCan(situation);
      this.#watchBudgets(situation);
      this.#watchPauses(situation);
      this.#announce(situation);
    } catch (error) {
      this.services.log('Queued work could not be started', error);
      this.#lookIn(RETRY_MS);
    }
  }

  /** One event tells views to read the reasons again, however many tasks they are about. */
  #announce({ pauses }: Situation): void {
    const { projects, autoMode } = this.services;
    const isAnyHeld = () =>
      projects.list().some(({ id }) => autoMode.settings(id).on) ||
      this.store.conversations.countTasks({ status: 'queued' }) > 0;
    const told = JSON.stringify(pauses);
    if (told !== this.#pausesTold || (this.#hasNews && isAnyHeld())) this.store.events.changed('holds');
    this.#pausesTold = told;
    this.#hasNews = false;
  }

  #startWhatCan(situation: Situation): void {
    const { admission, autoMode } = this.services;
    const held = this.store.conversations.withStatus('queued', 'waiting').filter(isHeld);
    for (const { kind, id } of held) if (kind === 'chat') this.#admit(id);
    const projectIds = autoMode.working().sort((a, b) => (this.#servedAt.get(a) ?? 0) - (this.#servedAt.get(b) ?? 0));
    const work = {
      slots: situation.slots,
      held: held.flatMap((record) => (record.kind === 'task' ? situation.candidate(record) : [])),
      backlogs: projectIds.map((projectId) => this.#backlog(projectId, situation)),
    };
    for (const [candidate, decision] of schedule(work, situation.rules)) {
      admission.carryOut(candidate, decision, situation);
      if (candidate.task.status === 'backlog') this.#servedAt.set(candidate.projectId, performance.now());
    }
    if ([...projectIds, ...held.map(({ projectId }) => projectId)].some(situation.dayReached))
      this.#lookIn(midnight(Date.now(), 1) - Date.now());
  }

  *#backlog(projectId: string, situation: Situation): Iterable<TaskCandidate> {
    if (!situation.hasRoom(projectId) || situation.dayReached(projectId)) return;
    for (const task of this.services.backlogs.of(projectId)) {
      if (task.proposed) continue;
      if (!task.choice.model && !task.choice.profile && !this.#knowsDefault(task)) return;
      yield situation.candidate(task);
    }
  }

  /** Which provider is the default depends on who is signed in. The backlog keeps its order, and waits for the answer. */
  #knowsDefault(task: TaskRecord): boolean {
    const probedAt = this.#probedAt.get(task.projectId) ?? 0;
    if (probedAt === 'probing') return false;
    if (Date.now() - probedAt < PROBE_FRESH_MS) return true;
    this.#probedAt.set(task.projectId, 'probing');
    const probe = this.services.resolver.probeDefault(task).finally(() => {
      this.#probedAt.set(task.projectId, Date.now());
      this.wake();
    });
    this.services.background('Looking for the default provider', probe);
    return false;
  }

  #watchBudgets(situation: Situation): void {
    const { budgets, admission } = this.services;
    for (const task of situation.atWork) {
      if (!budgets.appliesTo(task) || !budgets.liveRun(task)) continue;
      const reached = situation.budgetReached(task);
      const msLeft = budgets.msLeft(task);
      if (reached) admission.cutShort(task, reached);
      else if (Number.isFinite(msLeft)) this.#lookIn(msLeft);
    }
  }

  #watchPauses({ pauses, atWork }: Situation): void {
    const waits = pauses.flatMap(({ until }) => (until ? Date.parse(until) - Date.now() : []));
    for (const ms of waits) this.#lookIn(ms);
    const resumesSoon = () =>
      waits.some((ms) => ms < AWAKE_FOR_LIMIT_MS) &&
      this.store.conversations.withStatus('waiting').some(({ waitingFor }) => waitingFor === 'limit');
    const isWorking = () =>
      atWork.some(({ status }) => status === 'running') ||
      this.store.conversations.withStatus('running', 'merging').length > 0;
    this.#awake.set(this.services.settings.get().keepAwake && (isWorking() || resumesSoon()));
  }
}
