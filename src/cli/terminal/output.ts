import picocolors from 'picocolors';
import { columns } from './text.ts';

export type Colors = ReturnType<typeof picocolors.createColors>;

/** Standard output or error. It writes what it is given: text from elsewhere goes through `clean` first. */
export class Output {
  readonly stream: NodeJS.WriteStream;
  readonly isTerminal: boolean;
  readonly colors: Colors;
  used = false;
  atLineStart = true;

  constructor(stream: NodeJS.WriteStream) {
    this.stream = stream;
    this.isTerminal = stream.isTTY === true && process.env.TERM !== 'dumb';
    this.colors = picocolors.createColors(this.isTerminal && !process.env.NO_COLOR);
  }

  /** The room for a line that should not wrap. */
  get width(): number {
    return (this.isTerminal && this.stream.columns) || 240;
  }

  write(text: string): void {
    if (!text) return;
    this.used = true;
    this.atLineStart = text.endsWith('\n');
    this.stream.write(text);
  }

  endLine(): void {
    if (!this.atLineStart) this.write('\n');
  }

  line(text = ''): void {
    this.endLine();
    this.write(`${text}\n`);
  }

  json(value: unknown, indented = this.isTerminal): void {
    // JSON leaves the upper control characters as they are, and terminals act on them.
    const escaped = (character: string) => `\\u00${character.charCodeAt(0).toString(16)}`;
    this.line(JSON.stringify(value, null, indented ? 2 : undefined).replace(/[\u007f-\u009f]/g, escaped));
  }

  flush(): Promise<void> {
    return new Promise((resolve) => this.stream.write('', () => resolve()));
  }
}

export const stdout = new Output(process.stdout);
export const stderr = new Output(process.stderr);

export function table(headings: string[], rows: string[][]): string {
  return columns([headings.map((heading) => stdout.colors.dim(heading.toUpperCase())), ...rows]);
}

/** Labelled values, leaving out those that are absent. */
export function facts(entries: Record<string, string | false | undefined>): string {
  return columns(
    Object.entries(entries).flatMap(([label, value]) => (value ? [[stdout.colors.dim(label), value]] : [])),
  );
}

export function endQuietlyOnClosedPipe(): void {
  process.stderr.on('error', () => {});
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code === 'EPIPE') process.exit();
    stderr.line(`The output could not be written: ${error.message}`);
    process.exit(1);
  });
}

/** A server must not end because whoever read its output has gone. */
export function outliveClosedPipe(): void {
  process.stdout.removeAllListeners('error').on('error', () => {});
}
