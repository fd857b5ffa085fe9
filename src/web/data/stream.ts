import type { Event } from '../../contracts/events.ts';
import { createStore } from '../lib/store.ts';
import { api } from './api.ts';
import { type FromHub, StreamHub, type Subscription, type ToHub } from './stream-hub.ts';

export const connection = createStore<'connected' | 'lost' | 'refused'>('connected');

const listeners = new Map<number, { subscription: Subscription; onEvents: (events: Event[]) => void }>();
let nextId = 1;
let port: MessagePort | undefined;

function receive({ data }: MessageEvent<FromHub>): void {
  if (data.type === 'connection') connection.set(data.connected ? 'connected' : 'lost');
  else if (data.type === 'refused') {
    if (data.token === api.connection.token) connection.set('refused');
  } else {
    const listener = listeners.get(data.id);
    const events = data.events.filter(({ seq }) => seq > (listener?.subscription.after ?? 0));
    const last = events.at(-1);
    if (!listener || !last) return;
    listener.subscription.after = last.seq;
    listener.onEvents(events);
  }
}

function openPort(): MessagePort {
  if (typeof SharedWorker !== 'undefined') {
    return new SharedWorker(new URL('./stream-worker.ts', import.meta.url), { type: 'module' }).port;
  }
  // Some phone browsers have no shared workers. There, each tab has its own stream.
  const { port1, port2 } = new MessageChannel();
  new StreamHub().connect(port1);
  return port2;
}

function send(message: ToHub): void {
  port ??= openPort();
  port.onmessage = receive;
  port.postMessage(message);
}

function announce(id: number, subscription: Subscription): void {
  send({ type: 'subscribe', id, token: api.connection.token ?? '', subscription });
}

/** Calls back with events in order, with no gap and no repeat, until the returned function is called. */
export function subscribe(subscription: Subscription, onEvents: (events: Event[]) => void): () => void {
  const id = nextId++;
  listeners.set(id, { subscription: { ...subscription }, onEvents });
  announce(id, subscription);
  return () => {
    listeners.delete(id);
    send({ type: 'unsubscribe', id });
  };
}

addEventListener('pagehide', () => {
  for (const id of listeners.keys()) send({ type: 'unsubscribe', id });
  // The worker may end while this page rests in the back-forward cache.
  port = undefined;
});

addEventListener('pageshow', ({ persisted }) => {
  if (persisted) for (const [id, { subscription }] of listeners) announce(id, subscription);
});
