import { deferred } from '../../platform/async.ts';
import type { ProviderMessage } from '../provider.ts';

const CAPACITY = 256;

/** Carries a turn's messages from the agent's callbacks to the one who iterates. */
export class Outbox {
  #items: (ProviderMessage | (() => void))[] = [];
  #filled = deferred();
  #emptied = deferred();
  #ended = false;

  push(message: ProviderMessage): void {
    this.#items.push(message);
    this.#filled.resolve();
  }

  /** Settles when the reader has handled everything before it. */
  delivered(): Promise<void> {
    return new Promise((resolve) => {
      this.#items.push(resolve);
      this.#filled.resolve();
    });
  }

  /** Something to wait for, if the reader is far behind. */
  room(): Promise<void> | undefined {
    return this.#items.length < CAPACITY || this.#ended ? undefined : this.#emptied.promise;
  }

  end(): void {
    this.#ended = true;
    this.#filled.resolve();
    this.#emptied.resolve();
  }

  async *read(): AsyncGenerator<ProviderMessage> {
    while (!this.#ended || this.#items.length > 0) {
      if (this.#items.length === 0) await this.#filled.promise;
      const items = this.#items;
      this.#items = [];
      this.#emptied.resolve();
      this.#filled = deferred();
      this.#emptied = deferred();
      for (const item of items) {
        if (typeof item === 'function') item();
        else yield item;
      }
    }
  }
}
