import type { Duplex } from 'node:stream';

/** One build of the worker, in a folder on this machine that is named by its content. */
export interface WorkerCode {
  version: string;
  folder: string;
  /** The file to run, relative to `folder`. */
  entry: string;
}

/** A way to get a byte stream to a worker. */
export interface Executor {
  readonly name: string;
  readonly kind: string;
  /** It gets the caller's environment and this machine's agents. */
  readonly onThisMachine: boolean;
  /** Names the worker that a workspace uses. Workspaces with the same scope share one. */
  scopeOf(workspaceId: string): string;
  /** Reaches that version of the scope's worker, which is started if it is not running. */
  connect(scope: string, code: WorkerCode): Promise<Duplex>;
}
