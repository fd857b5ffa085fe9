import type { TerminalSize } from './terminals.ts';
import type { Environment } from './values.ts';

export interface TerminalOutput {
  data: string;
  /** Where `data` starts and ends in all that was ever printed. */
  from: number;
  to: number;
  /** Present once nothing more will come. */
  ended?: { exitCode?: number };
}

export interface PreviewState extends Pick<TerminalOutput, 'ended'> {
  command: string;
  port: number;
  listening: boolean;
}

/** A terminal's `id` is new for each start, so that a late call never reaches its successor. */
type Start = { id: string; cwd: string; baseEnv?: Environment };

/**
 * Output is asked for, and not pushed: a reader that is slow or away costs the worker only the scrollback.
 * The two writes are the only calls that are not safe to repeat.
 */
export interface TerminalCalls {
  'terminal.open'(params: Start & TerminalSize): void;
  'terminal.isLive'(params: { id: string }): boolean;
  /** With `after`, it waits a while for output that follows. */
  'terminal.read'(params: { id: string; after?: number }): TerminalOutput;
  /** Answers when the terminal has taken it. */
  'terminal.write'(params: { id: string; data: string }): void;
  'terminal.resize'(params: { id: string } & TerminalSize): void;
  /** Answers when all that it started is gone. */
  'terminal.end'(params: { id: string }): void;
  'preview.start'(params: Start & { command: string }): void;
  'preview.state'(params: { id: string }): PreviewState | undefined;
  /** One TCP connection to a preview, for an executor whose ports the user can't reach. Data is base64. */
  'preview.connect'(params: { id: string; connection: string }): void;
  /** Nothing, at its end. */
  'preview.receive'(params: { connection: string }): string | undefined;
  'preview.send'(params: { connection: string; data: string }): void;
  'preview.disconnect'(params: { connection: string }): void;
}
