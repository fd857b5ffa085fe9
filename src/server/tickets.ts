import { randomBytes } from 'node:crypto';

const LIFE_MS = 30_000;
const MOST = 1000;

/** A browser can't put the token in a WebSocket's headers, and an address may be logged. So it holds one of these. */
export class Tickets<Value> {
  readonly #issued = new Map<string, { value: Value; expires: number }>();

  issue(value: Value): string {
    const ticket = randomBytes(32).toString('base64url');
    this.#issued.set(ticket, { value, expires: Date.now() + LIFE_MS });
    for (const oldest of [...this.#issued.keys()].slice(0, -MOST)) this.#issued.delete(oldest);
    return ticket;
  }

  /** Works once. */
  redeem(ticket: string): Value | undefined {
    const found = this.#issued.get(ticket);
    this.#issued.delete(ticket);
    return found && found.expires >= Date.now() ? found.value : undefined;
  }
}
