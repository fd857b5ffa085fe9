import { listSome } from '../../platform/text.ts';
import type { ConversationRecord } from '../../store/records.ts';
import { Service } from '../service.ts';
import type { Services } from '../services.ts';

/** Lets queued conversations run, and says why one can't yet. */
export class Scheduler extends Service {
  #waking = false;
  #again = false;

  constructor(services: Services) {
    super(services);
    services.conversations.onStatus(({ status }) => status !== 'running' && this.wake());
  }

  /** The one gate for the next run of a conversation that holds its slot. Its turn is first in the queue. */
  proceed(id: string): void {
    this.services.runs.begin(id);
  }

  wake(): void {
    this.#again = true;
    if (this.#waking) return;
    this.#waking = true;
    try {
      while (this.#again) {
        this.#again = false;
        for (const conversation of this.store.conversations.withStatus('queued')) this.#admit(conversation);
      }
    } catch (error) {
      this.services.log('Queued work could not be started', error);
    } finally {
      this.#waking = false;
    }
  }

  #admit(conversation: ConversationRecord): void {
    const { conversations } = this.services;
    const dependsOn = conversation.kind === 'task' && !conversation.lastRunId ? conversation.dependsOn : [];
    const awaited = dependsOn.filter((id) => conversations.get(id).status !== 'done');
    const notPulled = dependsOn.filter((id) => conversations.task(id).notPulled);
    const toPull = notPulled.length > 0 ? `Waits for you to pull ${listSome(notPulled)}, merged on GitHub.` : undefined;
    const holdReason = awaited.length > 0 ? `Waits for ${listSome(awaited)} to land.` : toPull;
    if (!holdReason) this.proceed(conversation.id);
    else if (holdReason !== conversation.holdReason) conversations.update(conversation.id, { holdReason });
  }
}
