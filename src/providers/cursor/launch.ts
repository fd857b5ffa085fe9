import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import { finished } from 'node:stream/promises';
import { within } from '../../platform/async.ts';
import { LineSplitter } from '../../platform/lines.ts';
import type { ProcessTree, SpawnOptions } from '../../platform/process-tree.ts';
import { cannotStart, type Ending } from './failures.ts';
import type { Program } from './locate.ts';

const KEPT_STDERR = 64 * 1024;
/** Time for Cursor to save its session after the result. */
const LINGER_MS = 1500;
/** How long a process that escaped the tree may hold a silent pipe. */
const ORPHANED_PIPE_MS = 1000;

/** One process in print mode. Its helper outlives it and holds its pipes, so their closing can't be waited for. */
export class Launch {
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #tree: ProcessTree;
  readonly #exited: Promise<void>;
  #stderr = '';
  #startError: Error | undefined;
  #awaitingOutput = false;
  #treeEnded = false;
  #pipeTimer: NodeJS.Timeout | undefined;

  constructor(tree: ProcessTree, program: Program, args: string[], options: SpawnOptions & { prompt: string }) {
    this.#tree = tree;
    this.#child = tree.spawn(program.command, [...program.args, ...args], options);
    this.#exited = once(this.#child, 'exit').then(
      () => this.stop(),
      (error: Error) => {
        this.#startError = cannotStart(program.path, error.message);
      },
    );
    this.#child.stderr.setEncoding('utf8').on('data', (text: string) => {
      this.#stderr = (this.#stderr + text).slice(-KEPT_STDERR);
    });
    // It does nothing until its input is closed.
    this.#child.stdin.end(options.prompt);
  }

  async *lines(): AsyncGenerator<string[]> {
    const splitter = new LineSplitter();
    try {
      this.#awaitOutput(true);
      for await (const chunk of this.#child.stdout.iterator({ destroyOnReturn: false })) {
        this.#awaitOutput(false);
        yield splitter.push(chunk);
        this.#awaitOutput(true);
      }
    } catch {
      // The pipe was given up on. How the process ended says what happened.
    } finally {
      this.#awaitOutput(false);
    }
    yield splitter.end();
  }

  /** Ends every process, after a short wait for Cursor to exit by itself. Throws if it never started. */
  async finish(): Promise<Ending> {
    this.#child.stdout.resume();
    await within(LINGER_MS, this.#exited);
    const { exitCode, signalCode } = this.#child;
    await this.stop();
    await within(
      ORPHANED_PIPE_MS,
      finished(this.#child.stderr).catch(() => {}),
    );
    if (this.#startError) throw this.#startError;
    return {
      errorText: this.#stderr,
      exitCode: exitCode ?? this.#child.exitCode,
      signal: signalCode ?? this.#child.signalCode,
    };
  }

  async stop(): Promise<void> {
    if (this.#treeEnded) return;
    await this.#tree.end().catch(() => this.#child.kill('SIGKILL'));
    this.#treeEnded = true;
    this.#awaitOutput(this.#awaitingOutput);
  }

  async dispose(): Promise<void> {
    await this.stop();
    // The tree is used again by the next launch, so this one's last look at it must be over.
    await within(LINGER_MS, this.#exited);
    this.#child.stdout.destroy();
    this.#child.stderr.destroy();
  }

  /** The clock runs only while we wait to read, so a slow reader loses nothing. */
  #awaitOutput(awaiting: boolean): void {
    this.#awaitingOutput = awaiting;
    clearTimeout(this.#pipeTimer);
    if (awaiting && this.#treeEnded) this.#pipeTimer = setTimeout(() => this.#child.stdout.destroy(), ORPHANED_PIPE_MS);
  }
}
