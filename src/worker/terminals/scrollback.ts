import type { TerminalOutput } from '../../contracts/worker-terminals.ts';
import { type Deferred, deferred, within } from '../../platform/async.ts';

const KEPT_LENGTH = 512 * 1024;
const WAIT_MS = 15_000;

/** The end of what a terminal printed. Readers keep their own place in it, and never slow the program. */
export class Scrollback {
  #text = '';
  #total = 0;
  #ended: TerminalOutput['ended'];
  #more: Deferred<void> | undefined;

  add(data: string): void {
    this.#text += data;
    this.#total += data.length;
    if (this.#text.length > 2 * KEPT_LENGTH) {
      const kept = this.#text.slice(-KEPT_LENGTH);
      // The start of a line is the likeliest place not to be inside an escape code.
      const lineStart = kept.indexOf('\n') + 1;
      this.#text = lineStart < KEPT_LENGTH / 2 ? kept.slice(lineStart) : kept;
    }
    this.#wake();
  }

  end(exitCode: number | undefined): void {
    this.#ended = { exitCode };
    this.#wake();
  }

  since(after = 0): TerminalOutput {
    const start = this.#total - this.#text.length;
    const from = Math.max(after, start);
    return { data: this.#text.slice(from - start), from, to: this.#total, ended: this.#ended };
  }

  /** With `after`, waits a while if nothing follows it yet. */
  async read(after?: number): Promise<TerminalOutput> {
    if (after === this.#total && !this.#ended) {
      this.#more ??= deferred();
      await within(WAIT_MS, this.#more.promise);
    }
    return this.since(after);
  }

  #wake(): void {
    this.#more?.resolve();
    this.#more = undefined;
  }
}
