import { createParser } from 'eventsource-parser';
import type { Event, StreamQuery } from '../contracts/events.ts';
import { Failure } from '../contracts/failure.ts';
import type { Client } from './client.ts';

export interface FollowOptions {
  signal?: AbortSignal;
  onConnection?: (connected: boolean) => void;
  /** Runs before each new attempt, for example to start the server again. Throwing ends the stream. */
  beforeReconnect?: () => Promise<void>;
}

const RETRY_MS = [100, 250, 500, 1000, 2000];
/** The server sends a comment every 15 s, so a longer silence is a dead link. */
const DEAD_LINK_MS = 40_000;

/** Yields events in batches until aborted, across lost connections, with no gap and no repeat. */
export async function* followEvents(
  client: Client,
  query: StreamQuery,
  { signal, onConnection, beforeReconnect }: FollowOptions = {},
): AsyncGenerator<Event[]> {
  let after = query.after ?? 0;
  let failures = 0;
  while (!signal?.aborted) {
    const attempt = new AbortController();
    const abort = () => attempt.abort();
    signal?.addEventListener('abort', abort);
    try {
      const response = await client.open('GET /events', { query: { ...query, after }, signal: attempt.signal });
      failures = 0;
      onConnection?.(true);
      for await (const events of readBatches(response, abort)) {
        after = events.at(-1)?.seq ?? after;
        yield events;
      }
    } catch (error) {
      if (error instanceof Failure && error.status < 500 && error.info.code !== 'TOO_MANY_STREAMS') throw error;
    } finally {
      signal?.removeEventListener('abort', abort);
      abort();
    }
    if (signal?.aborted) return;
    onConnection?.(false);
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS[Math.min(failures++, RETRY_MS.length - 1)]));
    if (!signal?.aborted) await beforeReconnect?.();
  }
}

async function* readBatches(response: Response, giveUp: () => void): AsyncGenerator<Event[]> {
  const reader = response.body?.getReader();
  const decoder = new TextDecoder();
  const batch: Event[] = [];
  const parser = createParser({ onEvent: ({ data }) => batch.push(JSON.parse(data) as Event) });
  while (reader) {
    const watchdog = setTimeout(giveUp, DEAD_LINK_MS);
    const { done, value } = await reader.read().finally(() => clearTimeout(watchdog));
    if (done) return;
    parser.feed(decoder.decode(value, { stream: true }));
    if (batch.length > 0) yield batch.splice(0);
  }
}
