import { Client } from '../../client/client.ts';
import { followEvents } from '../../client/follow-events.ts';
import type { Event } from '../../contracts/events.ts';

/** One conversation's events or, without a conversation, every `changed` event. */
export interface Subscription {
  conversationId?: string;
  after: number;
}

export type ToHub =
  { type: 'subscribe'; id: number; token: string; subscription: Subscription } | { type: 'unsubscribe'; id: number };

export type FromHub =
  | { type: 'events'; id: number; events: Event[] }
  | { type: 'connection'; connected: boolean }
  | { type: 'refused'; token: string };

function matches({ conversationId, after }: Subscription, event: Event): boolean {
  if (event.seq <= after) return false;
  if (event.type === 'changed') return !conversationId;
  return conversationId !== undefined && (event.taskId === conversationId || event.chatId === conversationId);
}

/** Serves every tab from one event stream, since a browser allows only six connections to a host. */
export class StreamHub {
  readonly #url: string;
  readonly #tabs = new Map<MessagePort, Map<number, Subscription>>();
  #stream = new AbortController();

  constructor(url = '') {
    this.#url = url;
  }

  connect(port: MessagePort): void {
    const subscriptions = new Map<number, Subscription>();
    port.onmessage = ({ data }: MessageEvent<ToHub>) => {
      if (data.type === 'subscribe') {
        subscriptions.set(data.id, data.subscription);
        this.#tabs.set(port, subscriptions);
        void this.#restart(data.token);
        return;
      }
      subscriptions.delete(data.id);
      if (subscriptions.size === 0) this.#tabs.delete(port);
      if (this.#tabs.size === 0) this.#stream.abort();
    };
  }

  /** Reads on from the subscription that is furthest behind. The others skip what they have had. */
  async #restart(token: string): Promise<void> {
    this.#stream.abort();
    this.#stream = new AbortController();
    const { signal } = this.#stream;
    const all = [...this.#tabs.values()].flatMap((subscriptions) => [...subscriptions.values()]);
    const watch = [...new Set(all.flatMap(({ conversationId }) => conversationId ?? []))].join(',') || undefined;
    const query = { after: Math.min(...all.map(({ after }) => after)), changes: true, brief: true, watch };
    const onConnection = (connected: boolean) => this.#tellAll({ type: 'connection', connected });
    try {
      for await (const events of followEvents(new Client({ url: this.#url, token }), query, { signal, onConnection })) {
        if (signal.aborted) return;
        this.#deliver(events);
      }
    } catch {
      if (!signal.aborted) this.#tellAll({ type: 'refused', token });
    }
  }

  #deliver(batch: Event[]): void {
    for (const [port, subscriptions] of this.#tabs) {
      for (const [id, subscription] of subscriptions) {
        const events = batch.filter((event) => matches(subscription, event));
        subscription.after = Math.max(subscription.after, batch.at(-1)?.seq ?? 0);
        if (events.length > 0) port.postMessage({ type: 'events', id, events } satisfies FromHub);
      }
    }
  }

  #tellAll(message: FromHub): void {
    for (const port of this.#tabs.keys()) port.postMessage(message);
  }
}
