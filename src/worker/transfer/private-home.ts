import { copyFileSync, lstatSync, mkdirSync, readdirSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { HomePlan } from '../../contracts/worker-transfer.ts';

/** Other conversations, logs and caches: large, and none of this task's business. */
const HISTORY =
  /^(projects|sessions|archived_sessions|chats|history.*|todos|tasks|plans|debug|logs?|tmp|cache|.*-cache|downloads|backups|worktrees|extensions|snapshot|storage|ide|session-env|shell[-_]snapshots|file-history|.*\.(db|sqlite)(-\w+)?)$/;
const LARGEST_COPY = 32 * 1024 * 1024;
const DEEPEST_COPY = 12;

/** Runs inside the sandbox, so that a link that an agent left in its home leads nowhere that it can't go itself. */
export function furnishHome({ from, to, copies, leftOut }: HomePlan): void {
  linkEntries(from, to, [...copies.map(({ path }) => path), ...leftOut]);
  for (const copy of copies) copyNewer(copy.from ?? join(from, copy.path), join(to, copy.path), 0);
}

function linkEntries(from: string, to: string, unlinked: string[]): void {
  mkdirSync(to, { recursive: true });
  for (const name of entriesOf(from)) {
    if (unlinked.includes(name)) continue;
    const [source, target] = [join(from, name), join(to, name)];
    const within = unlinked.flatMap((path) => (path.startsWith(`${name}/`) ? path.slice(name.length + 1) : []));
    if (within.length > 0) linkEntries(source, target, within);
    else if (!lstatSync(target, { throwIfNoEntry: false })) symlinkSync(source, target);
  }
}

/** What the user changed since, such as a new sign-in, replaces the copy. */
function copyNewer(source: string, target: string, depth: number): void {
  try {
    const found = statSync(source);
    if (found.isDirectory() && depth < DEEPEST_COPY) {
      for (const name of readdirSync(source))
        if (depth > 0 || !HISTORY.test(name)) copyNewer(join(source, name), join(target, name), depth + 1);
    } else if (found.isFile() && found.size <= LARGEST_COPY) {
      if (found.mtimeMs <= (lstatSync(target, { throwIfNoEntry: false })?.mtimeMs ?? -1)) return;
      mkdirSync(dirname(target), { recursive: true });
      rmSync(target, { force: true });
      copyFileSync(source, target);
    }
  } catch (error) {
    // An agent that the user does not have, or a link that leads to something hidden.
    if ((error as NodeJS.ErrnoException).code === 'ENOSPC') throw error;
  }
}

function entriesOf(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}
