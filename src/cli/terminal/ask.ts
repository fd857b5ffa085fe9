import { createInterface } from 'node:readline';
import { Writable } from 'node:stream';
import { onAbort } from '../../platform/async.ts';
import { stdout } from './output.ts';
import { stopSpinning } from './spinner.ts';

interface AskOptions {
  signal?: AbortSignal;
  /** Earlier lines, newest first. The new one is added. */
  history?: string[];
  hidden?: boolean;
}

/** Reads a line from the terminal; lines pasted together stay together. Undefined after Ctrl-D or an abort. */
export function ask(prompt: string, { signal, history, hidden }: AskOptions = {}): Promise<string | undefined> {
  stopSpinning();
  stdout.endLine();
  if (hidden) process.stderr.write(prompt);
  const output = hidden ? new Writable({ write: (_chunk, _encoding, done) => done() }) : process.stdout;
  const reader = createInterface({ input: process.stdin, output, prompt, history, terminal: true });
  const lines: string[] = [];
  return new Promise((resolve) => {
    reader.on('line', (line) => {
      // A paste ends some lines and leaves its last one open, to be sent with Enter.
      lines.push(line);
      setImmediate(() => reader.line === '' && reader.close());
    });
    // In raw mode, Ctrl-C is only a key.
    reader.on('SIGINT', () => process.emit('SIGINT', 'SIGINT'));
    reader.once('close', () => {
      if (hidden || lines.length === 0) process.stderr.write('\n');
      resolve(lines.length > 0 ? lines.join('\n') : undefined);
    });
    reader.prompt();
    const stopListening = onAbort(signal, () => reader.close());
    reader.once('close', stopListening);
  });
}
