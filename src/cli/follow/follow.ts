import { followEvents } from '../../client/follow-events.ts';
import type { Event } from '../../contracts/events.ts';
import type { Context } from '../context.ts';

export interface Following<State> {
  kind: 'task' | 'chat';
  /** The whole id. */
  id: string;
  /** The last event that the caller has, or does not want. */
  after: number;
  read(): Promise<State>;
  isOver(state: State): boolean;
  onEvent?(event: Event): void;
  onState?(state: State): void;
  signal?: AbortSignal;
}

const CONTENT: ReadonlySet<Event['type']> = new Set(['stream', 'thinking', 'output', 'tool_use', 'tool_result']);

/** Passes on each event of a conversation once, until it is over or the signal aborts. Starts a server that has gone. */
export async function follow<State>(context: Context, following: Following<State>): Promise<State> {
  const { kind, id, read, isOver, onEvent, onState, signal } = following;
  let { after } = following;
  let state = await context.persist(read);
  if (!isOver(state)) {
    onState?.(state);
    const query = { [kind]: id, after, changes: true };
    const options = { signal, beforeReconnect: () => context.reconnect() };
    await context.persist(async () => {
      for await (const events of followEvents(await context.client(), { ...query, after }, options)) {
        for (const event of events) if (event.type !== 'changed') onEvent?.(event);
        after = events.at(-1)?.seq ?? after;
        if (!events.some((event) => (event.type === 'changed' ? event.id === id : !CONTENT.has(event.type)))) continue;
        state = await context.persist(read);
        if (isOver(state)) return;
        onState?.(state);
      }
    });
  }
  // The state may be ahead of the stream.
  if (onEvent && !signal?.aborted) await readLog(context, id, after, onEvent);
  return state;
}

/** Reads the events after a sequence number, and returns the one to go on from. */
export async function readLog(context: Context, id: string, from: number, onEvent: (event: Event) => void) {
  let after = from;
  for (let more = true; more; ) {
    const page = await context.persist(() =>
      context.call('GET /conversations/:id/events', { params: { id }, query: { after, limit: 1000 } }),
    );
    for (const event of page.events) onEvent(event);
    after = page.events.at(-1)?.seq ?? after;
    more = page.more;
  }
  return after;
}

/** The newest sequence number. Read before a request, it is where that request's events begin. */
export async function head(context: Context): Promise<number> {
  return (await context.persist(() => context.call('GET /system'))).head;
}
