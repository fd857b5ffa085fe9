import { isActive } from '../../contracts/task-status.ts';
import type { ConversationRecord, Turn } from '../../store/records.ts';
import { Service } from '../service.ts';
import { isAtGate } from '../workflows/at-gate.ts';
import { usable } from './guards.ts';
import { newTurn, textOf } from './messages.ts';

/** Each conversation's queue of turns, whether a person or Signalbox has something to say. */
export class Turns extends Service {
  /** Queues what a conversation at rest has left to do. */
  carryOn(id: string): void {
    this.store.transaction(() => {
      const conversation = usable(this.services.conversations.get(id));
      if (isActive(conversation)) return;
      const turns = this.left(conversation);
      if (turns.length > 0) this.enqueue(id, turns);
      else this.services.progress.carryOn(id);
    });
  }

  /** What the last run left unfinished, then what waits. */
  left(conversation: ConversationRecord): Turn[] {
    const again = this.#unfinished(conversation);
    return [...(again ? [again] : []), ...this.waiting(conversation)];
  }

  /** Replaces the queue. It is worked through as soon as the scheduler allows. */
  enqueue(id: string, queue: Turn[]): void {
    const { conversations } = this.services;
    const wakes = !isActive(conversations.get(id)) || isAtGate(conversations.get(id));
    conversations.update(id, { queue, repairs: 0, ...(wakes ? { status: 'queued', error: undefined } : {}) });
  }

  /** A task that has never run has its own prompt to send first. */
  waiting(conversation: ConversationRecord): Turn[] {
    const { id, queue, lastRunId } = conversation;
    if (
      conversation.kind === 'chat' ||
      conversation.finishedElsewhere ||
      lastRunId ||
      queue.some((turn) => turn.id === id)
    )
      return queue;
    return [{ id, from: 'user', purpose: 'opening', images: conversation.images }, ...queue];
  }

  /** What the last run was asked, if it did not finish. */
  #unfinished(conversation: ConversationRecord): Turn | undefined {
    const review = this.services.stepRuns.unfinishedReview(conversation);
    if (review) return review;
    const { tipRunId, queue, session, kind } = conversation;
    const last = tipRunId ? this.services.runs.get(tipRunId) : undefined;
    const turn = last?.turns.at(-1);
    if (!last || !turn || (last.run.status === 'completed' && (kind === 'task' || queue.length > 0))) return undefined;
    if (queue[0] && (queue[0].purpose === 'retry' || queue[0].id === turn.id)) return undefined;
    if (!last.began || turn.purpose === 'retry' || !session) return { ...turn, choice: undefined };
    const lead =
      last.run.status === 'completed'
        ? ''
        : 'Your last turn ended early, and the files keep what you did. Carry on with this:\n\n';
    return newTurn(this.store, lead + textOf(this.store, last.turns), {
      from: 'signalbox',
      purpose: 'retry',
      step: turn.step,
      images: turn.images,
    });
  }

  /** Messages of a run that ended before any agent answered. They go with the next. */
  unheard({ tipRunId, fresh }: ConversationRecord): Turn[] {
    const tip = tipRunId && !fresh ? this.services.runs.get(tipRunId) : undefined;
    return tip && !tip.began ? tip.turns : [];
  }
}
