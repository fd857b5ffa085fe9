import yoctoSpinner, { type Spinner } from 'yocto-spinner';
import { stderr, stdout } from './output.ts';
import { oneLine } from './text.ts';

let spinner: Spinner | undefined;

/** With CI set, the library would print a line for each change. */
export function canSpin(): boolean {
  return stdout.isTerminal && stderr.isTerminal && !('CI' in process.env);
}

/** Shows what we wait for, below whatever is printed meanwhile. Only a terminal shows it. */
export function spin(text: string): void {
  if (!canSpin()) return;
  if (!spinner) {
    spinner = yoctoSpinner({ handleSignals: false });
    // It hides the cursor.
    process.once('exit', stopSpinning);
    process.once('SIGTERM', () => process.exit(143));
  }
  const shown = stderr.colors.dim(oneLine(text, stderr.width - 3));
  if (spinner.isSpinning) spinner.text = shown;
  else if (stdout.atLineStart) spinner.start(shown);
}

export function stopSpinning(): void {
  spinner?.stop();
}

export async function whileSpinning<Value>(text: string, work: Promise<Value>): Promise<Value> {
  spin(text);
  try {
    return await work;
  } finally {
    stopSpinning();
  }
}
