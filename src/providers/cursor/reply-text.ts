const TAIL_LENGTH = 1024;

/**
 * Cursor sends each segment of its reply twice: in deltas, then whole. This says which text is new.
 * It keeps only the segment's length and end, so memory does not grow with the reply.
 */
export class ReplyText {
  #length = 0;
  #tail = '';
  #held = '';

  delta(text: string): string {
    const released = this.release();
    // The repeat before a retry or a query looks like a delta. Only the next event tells them apart.
    if (text.length === this.#length && text.endsWith(this.#tail)) {
      this.#held = text;
      return released;
    }
    this.#append(text);
    return released + text;
  }

  repeat(text: string): string {
    const fresh = this.release() + this.#beyondSegment(text);
    this.endSegment();
    return fresh;
  }

  /** The held text was new after all. */
  release(): string {
    const held = this.#held;
    if (held === '') return '';
    this.#held = '';
    this.#append(held);
    return held;
  }

  /** Any held text was the repeat. */
  endSegment(): void {
    this.#length = 0;
    this.#tail = '';
    this.#held = '';
  }

  #beyondSegment(text: string): string {
    if (text.startsWith(this.#tail, this.#length - this.#tail.length)) return text.slice(this.#length);
    const [whole, shown] = [text.trim(), this.#tail.trim()];
    return shown !== '' && (whole.endsWith(shown) || shown.includes(whole)) ? '' : text;
  }

  #append(text: string): void {
    this.#length += text.length;
    this.#tail += text;
    if (this.#tail.length > 2 * TAIL_LENGTH) this.#tail = this.#tail.slice(-TAIL_LENGTH);
  }
}
