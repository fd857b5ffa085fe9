import { createHash } from 'node:crypto';
import { linkSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readJsonFile } from '../platform/files.ts';
import { identify, isAlive, type ProcessIdentity } from '../platform/process-table.ts';

/** Where one version of the worker keeps its state. Worktrees and sessions are under `root`, for all versions. */
export function workerFolder(root: string, version: string) {
  const path = join(root, 'workers', version);
  const pipe = `\\\\.\\pipe\\signalbox-${createHash('sha256').update(path).digest('hex').slice(0, 16)}`;
  return {
    root,
    version,
    path,
    socket: process.platform === 'win32' ? pipe : join(path, 'socket'),
    journal: join(path, 'journal'),
    processes: join(path, 'processes'),
    owners: join(path, 'owners'),
    log: join(path, 'worker.log'),
  };
}
export type WorkerFolder = ReturnType<typeof workerFolder>;

function lastOwner({ owners }: WorkerFolder): { number: number; identity?: ProcessIdentity } {
  mkdirSync(owners, { recursive: true, mode: 0o700 });
  const number = Math.max(0, ...readdirSync(owners).map(Number).filter(Number.isInteger));
  return { number, identity: readJsonFile(join(owners, String(number))) };
}

export function liveOwner(folder: WorkerFolder): ProcessIdentity | undefined {
  const { identity } = lastOwner(folder);
  return identity && isAlive(identity) ? identity : undefined;
}

/** Makes this process the folder's only worker. Owners are numbered, so two can't both succeed a dead one. */
export function claimFolder(folder: WorkerFolder): boolean {
  const { number, identity } = lastOwner(folder);
  if (identity && isAlive(identity)) return false;
  const draft = join(folder.owners, `draft-${process.pid}`);
  writeFileSync(draft, JSON.stringify(identify(process.pid)));
  try {
    linkSync(draft, join(folder.owners, String(number + 1)));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EEXIST') return false;
    throw error;
  } finally {
    rmSync(draft);
  }
  rmSync(join(folder.owners, String(number - 4)), { force: true });
  return true;
}
