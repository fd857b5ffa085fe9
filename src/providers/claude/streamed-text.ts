/** Text arrives as deltas and then again as a whole block, or only whole. This lets each piece through once. */
export class StreamedText {
  #shown = '';
  #repeating = false;

  /** A block that never came whole was cut off. Its second try is held until it can be compared. */
  startBlock(): void {
    this.#repeating = this.#shown !== '';
  }

  delta(text: string): string {
    if (this.#repeating) return '';
    this.#shown += text;
    return text;
  }

  whole(text: string): string {
    const shown = this.#shown;
    this.#shown = '';
    this.#repeating = false;
    if (text.startsWith(shown)) return text.slice(shown.length);
    return shown.includes(text.trim()) ? '' : `\n\n${text}`;
  }
}
