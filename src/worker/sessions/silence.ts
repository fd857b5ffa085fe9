interface SilenceOptions {
  warningMs: number;
  timeoutMs: number;
  onWarning(): void;
  onTimeout(): void;
}

/** Measures an agent's silence in ticks, not by the clock, so that time the machine slept does not count. */
export class SilenceWatch {
  readonly #timer: NodeJS.Timeout;
  #silentMs = 0;
  #warned = false;
  #pauses = 0;

  constructor({ warningMs, timeoutMs, onWarning, onTimeout }: SilenceOptions) {
    const tick = Math.max(10, Math.min(5000, warningMs / 4, timeoutMs / 4));
    this.#timer = setInterval(() => {
      if (this.#pauses > 0) return;
      this.#silentMs += tick;
      if (this.#silentMs > warningMs && !this.#warned) {
        this.#warned = true;
        onWarning();
      }
      if (this.#silentMs > timeoutMs) {
        this.stop();
        onTimeout();
      }
    }, tick);
  }

  heard(): void {
    this.#silentMs = 0;
    this.#warned = false;
  }

  /** Waiting for a person, or for the disk, is not the agent's silence. */
  async pauseDuring<Value>(wait: Promise<Value>): Promise<Value> {
    this.#pauses++;
    try {
      return await wait;
    } finally {
      this.#pauses--;
      this.heard();
    }
  }

  stop(): void {
    clearInterval(this.#timer);
  }
}
