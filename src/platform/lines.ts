import { LIMITS } from '../contracts/limits.ts';

const NEWLINE = 10;

/** Splits bytes into lines, in time linear in the input. A line over `maxBytes` is cut there. */
export class LineSplitter {
  readonly #maxBytes: number;
  #parts: Buffer[] = [];
  #size = 0;

  constructor(maxBytes: number = LIMITS.lineBytes) {
    this.#maxBytes = maxBytes;
  }

  push(chunk: Buffer): string[] {
    const first = chunk.indexOf(NEWLINE);
    if (first === -1) {
      this.#keep(chunk);
      return [];
    }
    const last = chunk.lastIndexOf(NEWLINE);
    let lines: string[];
    if (this.#size === 0) {
      lines = chunk.toString('utf8', 0, last).split('\n');
    } else {
      this.#keep(chunk.subarray(0, first));
      lines = [this.#take()].concat(last > first ? chunk.toString('utf8', first + 1, last).split('\n') : []);
    }
    if (last + 1 < chunk.length) this.#keep(chunk.subarray(last + 1));
    return tidy(lines);
  }

  /** The last line, if it had no newline. */
  end(): string[] {
    return tidy([this.#take()]);
  }

  #keep(bytes: Buffer): void {
    const kept = bytes.subarray(0, this.#maxBytes - this.#size);
    if (kept.length > 0) this.#parts.push(kept);
    this.#size += kept.length;
  }

  #take(): string {
    const line = Buffer.concat(this.#parts).toString('utf8');
    this.#parts = [];
    this.#size = 0;
    return line;
  }
}

function tidy(lines: string[]): string[] {
  return lines.map((line) => (line.endsWith('\r') ? line.slice(0, -1) : line)).filter((line) => line !== '');
}

/** The non-empty lines of a stream, in the batches in which they arrive. */
export async function* readLines(stream: AsyncIterable<Buffer>, maxBytes?: number): AsyncGenerator<string[]> {
  const splitter = new LineSplitter(maxBytes);
  for await (const chunk of stream) {
    const lines = splitter.push(chunk);
    if (lines.length > 0) yield lines;
  }
  const rest = splitter.end();
  if (rest.length > 0) yield rest;
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** The JSON object on a line, or undefined if it holds anything else. */
export function parseObject(line: string): Record<string, unknown> | undefined {
  try {
    const value: unknown = JSON.parse(line.charCodeAt(0) === 0xfeff ? line.slice(1) : line);
    return isRecord(value) ? value : undefined;
  } catch {
    return undefined;
  }
}
