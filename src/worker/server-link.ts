import type { Socket } from 'node:net';
import type { FromWorker } from '../contracts/worker-protocol.ts';
import type { Journal } from './journal.ts';

const UNSENT_BYTES = 4 * 1024 * 1024;

/** Feeds the journal to an attached server. One that falls behind is fed from disk, and never slows a job. */
export class ServerLink {
  readonly #socket: Socket;
  readonly #journal: Journal;
  #sent: number;
  #catchingUp = false;

  constructor(socket: Socket, journal: Journal, after: number) {
    this.#socket = socket;
    this.#journal = journal;
    this.#sent = after;
  }

  send(message: FromWorker): void {
    this.#socket.write(`${JSON.stringify(message)}\n`);
  }

  offer(seq: number, line: string): void {
    if (this.#catchingUp) return;
    if (this.#sent === seq - 1 && this.#socket.writableLength < UNSENT_BYTES) {
      this.#sent = seq;
      this.#socket.write(line);
    } else void this.catchUp();
  }

  /** `onReached` is called once all that the journal holds now has been sent. */
  async catchUp(onReached?: () => void): Promise<void> {
    this.#catchingUp = true;
    try {
      await this.#sendFromDisk();
      onReached?.();
      while (this.#sent < this.#journal.head && !this.#socket.destroyed) await this.#sendFromDisk();
    } catch (error) {
      console.error(error);
      this.close();
    }
    this.#catchingUp = false;
  }

  close(): void {
    this.#socket.destroy();
  }

  async #sendFromDisk(): Promise<void> {
    const upTo = this.#journal.head;
    if (upTo <= this.#sent) return;
    for await (const line of this.#journal.read(this.#sent, upTo)) {
      if (this.#socket.destroyed) return;
      await new Promise((resolve) => this.#socket.write(line, resolve));
    }
    this.#sent = upTo;
  }
}
