export interface Deferred<Value> {
  promise: Promise<Value>;
  resolve(value: Value): void;
  reject(error: unknown): void;
}

export function deferred<Value = void>(): Deferred<Value> {
  const parts = {} as Deferred<Value>;
  parts.promise = new Promise<Value>((resolve, reject) => Object.assign(parts, { resolve, reject }));
  return parts;
}

/** The promise's value, or undefined if it takes longer than `ms`. */
export async function within<Value>(ms: number, promise: Promise<Value>): Promise<Value | undefined> {
  const late = deferred<undefined>();
  const timer = setTimeout(() => late.resolve(undefined), ms);
  try {
    return await Promise.race([promise, late.promise]);
  } finally {
    clearTimeout(timer);
  }
}

/** Calls back on abort, at once if it has happened. Returns a function that stops listening. */
export function onAbort(signal: AbortSignal | undefined, callback: () => void): () => void {
  if (signal?.aborted) callback();
  else signal?.addEventListener('abort', callback, { once: true });
  return () => signal?.removeEventListener('abort', callback);
}

/** Rejects with the abort's reason, without waiting for work that ignores the signal. */
export async function unlessAborted<Value>(signal: AbortSignal, promise: Promise<Value>): Promise<Value> {
  const aborted = deferred<never>();
  const stopListening = onAbort(signal, () => aborted.reject(signal.reason));
  try {
    return await Promise.race([promise, aborted.promise]);
  } finally {
    stopListening();
  }
}

/** Runs work with the same key one at a time, in the order asked. */
export class KeyedMutex {
  readonly #tails = new Map<string, Promise<unknown>>();

  run<Value>(key: string, work: () => Promise<Value> | Value): Promise<Value> {
    const result = (this.#tails.get(key) ?? Promise.resolve()).then(work);
    const tail = result
      .catch(() => {})
      .then(() => {
        if (this.#tails.get(key) === tail) this.#tails.delete(key);
      });
    this.#tails.set(key, tail);
    return result;
  }
}

/** Lets those who ask the same thing at once share one answer, which is still read after each of them asked. */
export class SharedReads<Value> {
  readonly #mutex = new KeyedMutex();
  readonly #notBegun = new Map<string, Promise<Value>>();

  read(key: string, read: () => Promise<Value>): Promise<Value> {
    const answer =
      this.#notBegun.get(key) ??
      this.#mutex.run(key, () => {
        this.#notBegun.delete(key);
        return read();
      });
    this.#notBegun.set(key, answer);
    return answer;
  }
}
