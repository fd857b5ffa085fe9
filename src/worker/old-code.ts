import { readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { liveOwner, type WorkerFolder, workerFolder } from './folder.ts';

/** On another machine, removes the code of earlier versions that no longer run. Journals stay, and code can be sent again. */
export function removeOldCode({ root, version }: WorkerFolder): void {
  const copies = join(root, 'worker-code');
  const uploadedAt = (name: string) => statSync(join(copies, name)).mtimeMs;
  for (const other of readdirSync(copies)) {
    if (uploadedAt(other) < uploadedAt(version) && !liveOwner(workerFolder(root, other)))
      rmSync(join(copies, other), { recursive: true, force: true });
  }
}
