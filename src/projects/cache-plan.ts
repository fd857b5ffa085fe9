import { createHash } from 'node:crypto';
import { join } from 'node:path';
import type { CachePlan } from '../contracts/worker-cache.ts';
import type { WorkspacePlan } from '../contracts/worker-jobs.ts';
import type { Git } from '../git/git.ts';
import { treeOf } from '../git/repository.ts';
import { hashOfFile } from '../platform/files.ts';

/** How far back a cache entry's tree is looked for on the base. One that was found there once stays shared. */
const BASE_DEPTH = 200;

interface Terms extends Pick<CachePlan, 'projectId' | 'base' | 'limitBytes'> {
  tip: string | undefined;
  /** Whatever sets one machine's installs apart from another's. */
  place: unknown;
}

/** How a worktree may use the cache. Gives nothing if no file matches the key. */
export async function planCache(
  git: Git,
  plan: WorkspacePlan,
  { tip, place, ...terms }: Terms,
): Promise<CachePlan | undefined> {
  const { cache, setup, copy } = plan;
  if (!cache || !setup) return undefined;
  const { files, tree, baseTrees } = await readCacheKey(git, plan.snapshot?.commit ?? plan.head, tip, cache.key);
  const copied = cache.key.flatMap(
    (path) => (copy?.patterns.includes(path) && hashOfFile(join(copy.from, path))) || [],
  );
  if (!files && copied.length === 0) return undefined;
  const parts = JSON.stringify([terms.projectId, setup.command, cache.paths, files, copied, place]);
  const key = createHash('sha256').update(parts).digest('hex').slice(0, 32);
  return { ...terms, key, tree, baseTrees, patterns: cache.paths };
}

/** What a cache needs to know of a commit: its tree, the files that match `patterns`, and the base's latest trees. */
async function readCacheKey(git: Git, commit: string, baseTip: string | undefined, patterns: string[]) {
  const emptyTree = createHash(commit.length === 40 ? 'sha1' : 'sha256')
    .update('tree 0\0')
    .digest('hex');
  const globs = patterns.map((pattern) => `:(glob)${pattern}`);
  const [files, log] = await Promise.all([
    git.run(['diff-tree', '-r', '-z', emptyTree, commit, '--', ...globs], { shared: true }),
    baseTip && git.ask(['log', '--first-parent', `-${BASE_DEPTH}`, '--format=%H %T', baseTip, '--'], { shared: true }),
  ]);
  const trees = new Map((log ? log.split('\n') : []).map((line) => line.split(' ') as [string, string]));
  return { files, tree: trees.get(commit) ?? (await treeOf(git, commit)), baseTrees: [...trees.values()] };
}
