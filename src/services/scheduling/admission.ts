import { toErrorInfo } from '../../contracts/failure.ts';
import type { AgentChoice } from '../../contracts/models.ts';
import type { JobRecord, RunRecord, TaskRecord, Turn } from '../../store/records.ts';
import { Service } from '../service.ts';
import { type Limit, limitOf, MOST_RATE_LIMIT_WAITS } from './limits.ts';
import type { Decision, Hold, Start } from './schedule.ts';
import { Situation, type TaskCandidate } from './situation.ts';

/** Carries out the scheduler's decisions, and takes back the runs that a limit or a budget cut short. */
export class Admission extends Service {
  /** Begins the task's next run, or holds it. */
  admit(task: TaskRecord): void {
    const situation = new Situation(this.services, task.id);
    const candidate = situation.candidate(task);
    this.#carryOut(candidate, situation.decide(candidate), situation);
  }

  /** One task that can't begin must not keep the others from it. */
  carryOut(candidate: TaskCandidate, decision: Decision, situation: Situation): void {
    const { status, jobId } = this.services.conversations.get(candidate.id);
    if (jobId || status !== candidate.task.status) return;
    try {
      this.#carryOut(candidate, decision, situation);
    } catch (error) {
      this.services.conversations.fail(candidate.id, toErrorInfo(error));
    }
  }

  #carryOut(candidate: TaskCandidate, decision: Decision, situation: Situation): void {
    if ('hold' in decision) this.#hold(candidate, decision, situation);
    else this.store.transaction(() => this.#begin(candidate, decision, situation));
  }

  /** In the transaction that ends a run. Returns true if the task is to run the same turn again. */
  afterRun({ conversationId: id, stopping }: JobRecord, record: RunRecord): boolean {
    const { conversations, budgets, pauses } = this.services;
    const { run } = record;
    budgets.onRunEnded(conversations.get(id), record);
    if (run.status === 'completed') pauses.onSuccess(run);
    const task = conversations.get(id);
    if (task.kind === 'chat') return false;

    const limit = limitOf(run.provider, run.error);
    const waits = task.limitWaits ?? 0;
    const news = limit && pauses.onLimit(run, limit, waits);
    if (news && limit !== 'rate_limit') conversations.warn(id, { kind: 'provider_paused', message: news.reason });
    const isCutShort = limit ? this.#waitsOut(task, limit) : task.cutForBudget && run.status === 'stopped';
    const goesOn = isCutShort === true && stopping !== 'stop';
    if (task.cutForBudget || limit || waits > 0)
      conversations.update(id, { cutForBudget: undefined, limitWaits: limit && goesOn ? waits + 1 : undefined });
    if (goesOn) this.#again(id, record);
    return goesOn;
  }

  /** Ends the turn, as a message would. If it finishes first, it stays finished. */
  cutShort({ id, jobId, cutForBudget }: TaskRecord, reason: string): void {
    const { conversations, jobs } = this.services;
    const job = jobs.get(jobId);
    if (!job || job.stopping || job.state === 'ended') return;
    if (!cutForBudget) {
      this.store.transaction(() => {
        conversations.update(id, { cutForBudget: true });
        conversations.note(id, 'budget', reason);
      });
    }
    this.services.background('Pausing for a budget', jobs.stop(job.id, 'interrupt'));
  }

  /** Whoever starts a task by hand is there to hear at once that they are signed out. */
  #waitsOut({ unattended, limitWaits = 0 }: TaskRecord, limit: Limit): boolean {
    if (limit === 'sign_in') return unattended === true;
    return limit === 'usage_limit' || limitWaits < MOST_RATE_LIMIT_WAITS;
  }

  #again(id: string, { choice, turns: asked }: RunRecord): void {
    const { conversations, turns } = this.services;
    const task = conversations.task(id);
    const own = asked.at(-1)?.choice;
    const queue = turns.left(task).map((turn) => (own && !task.queue.includes(turn) ? { ...turn, choice } : turn));
    conversations.update(id, { status: 'running', queue, defaultChoice: this.#defaultOf(task, asked.at(-1), choice) });
    this.admit(conversations.task(id));
  }

  /** A turn that chose nothing fixes the task's default, so that neither a wait nor a hand-over changes it. */
  #defaultOf(task: TaskRecord, turn: Turn | undefined, { model, profile }: AgentChoice = {}) {
    const asked = this.services.workflows.choiceFor(task, turn);
    return task.defaultChoice ?? (asked.model || asked.profile ? undefined : { model, profile });
  }

  #begin({ id, task, choices, providers }: TaskCandidate, start: Start, situation: Situation): void {
    const { conversations, turns, runs, budgets } = this.services;
    const moves = start.executor !== task.executor;
    if (task.status === 'backlog' || task.insists || moves) {
      const unattended = task.unattended || task.status === 'backlog' || undefined;
      conversations.update(id, { unattended, insists: undefined, executor: start.executor });
    }
    if (task.status === 'backlog') turns.carryOn(id);
    const { status, queue } = conversations.task(id);
    const [turn, ...later] = queue;
    if (!turn || (task.status === 'backlog' && status !== 'queued')) return;

    const handOver = start.choice > 0 ? choices[start.choice] : undefined;
    if (handOver) {
      const defaultChoice = this.#defaultOf(task, turn, choices[0]);
      conversations.update(id, { defaultChoice, queue: [{ ...turn, choice: handOver, handedOver: true }, ...later] });
    }
    runs.begin(id);
    const begun = conversations.task(id);
    const run = budgets.liveRun(begun);
    if (handOver && run) {
      const why = situation.pauses.find(({ provider }) => provider === providers[0])?.reason;
      const message = `Handed over from the profile ${choices[0]?.profile} to ${handOver.profile}, on ${run.provider}. ${why}`;
      conversations.warn(id, { kind: 'model_hand_over', message }, { runId: run.id, provider: run.provider });
    }
    budgets.onRunBegun(begun);
  }

  /** Only a waiting task stores its reason. The others' change too often, and are worked out when they are read. */
  #hold(candidate: TaskCandidate, decision: Hold, situation: Situation): void {
    const { conversations } = this.services;
    const { id, status, holdReason: said } = candidate.task;
    const isLimit = decision.hold === 'paused' && status !== 'queued';
    const waitingFor = decision.hold === 'budget' ? 'budget' : isLimit ? 'limit' : undefined;
    if (!waitingFor) {
      if (status !== 'queued') conversations.update(id, { status: 'queued', error: undefined });
      return;
    }
    const holdReason = situation.explain(candidate, decision);
    if (status === 'waiting' && holdReason === said) return;
    conversations.update(id, { status: 'waiting', waitingFor, holdReason, ...(isLimit ? {} : { error: undefined }) });
  }
}
