import { once } from 'node:events';
import { chmodSync, mkdirSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { basename, resolve } from 'node:path';
import { JOINED } from '../contracts/worker-protocol.ts';
import { Git } from '../git/git.ts';
import { forJobs } from '../platform/environment.ts';
import { ProcessTree } from '../platform/process-tree.ts';
import { connectToWorker } from './connect.ts';
import { claimFolder, type WorkerFolder, workerFolder } from './folder.ts';
import { removeOldCode } from './old-code.ts';
import { Worker } from './worker.ts';

async function serve(folder: WorkerFolder): Promise<void> {
  if (!claimFolder(folder)) return;
  // Whatever a killed predecessor started has no reader left.
  await ProcessTree.endRecorded(folder.processes).catch(report);
  Git.mark = new ProcessTree(folder.processes).markUntilExit();
  // On a full disk the log fails too, and reporting that would go round for ever.
  process.stderr.on('error', () => {});
  // One job's bug must not end the others.
  process.on('uncaughtException', report).on('unhandledRejection', report);

  const worker = new Worker(folder, () => process.exit(0));
  for (const signal of ['SIGTERM', 'SIGINT'] as const) process.once(signal, () => void worker.interrupt());
  const listener = createServer((socket) => worker.accept(socket));
  if (process.platform === 'win32') listener.listen(folder.socket);
  else {
    // Named from its own folder, a socket's path is never too long.
    process.chdir(folder.path);
    rmSync(folder.socket, { force: true });
    listener.listen(basename(folder.socket), () => chmodSync(folder.socket, 0o600));
  }
  await once(listener, 'listening');
}

/** Joins standard input and output to the worker, for an executor that can only run a command. */
async function attach(folder: WorkerFolder, entry: string): Promise<void> {
  const socket = await connectToWorker(folder, resolve(entry), forJobs(process.env));
  process.stdout.write(JOINED);
  process.stdin.pipe(socket).pipe(process.stdout);
  socket.on('error', () => {}).once('close', () => process.stdout.write('', () => process.exit(0)));
  try {
    removeOldCode(folder);
  } catch {
    // Another link may be removing the same folders.
  }
}

function report(error: unknown): void {
  console.error(new Date().toISOString(), error);
}

const [, entry = '', mode, root = '', version = ''] = process.argv;
const folder = workerFolder(resolve(root), version);
mkdirSync(folder.path, { recursive: true, mode: 0o700 });
(mode === 'attach' ? attach(folder, entry) : serve(folder)).catch((error: unknown) => {
  report(error);
  process.exit(1);
});
