import type { SnapshotCommit } from '../../contracts/worker-jobs.ts';
import { changedFiles, changedPaths, diffStat } from '../../git/diffs.ts';
import type { Git } from '../../git/git.ts';
import { applyChange, latestBaseCommit } from '../../git/merges.ts';
import { countCommits, treeOf } from '../../git/repository.ts';
import type { TaskRecord } from '../../store/records.ts';
import { reviewFlags } from './review-flags.ts';

const COMMITS_SEARCHED = 25;
const CONFLICTS_LISTED = 200;

export type Examined = Pick<
  TaskRecord,
  'baseCommit' | 'diff' | 'flags' | 'behind' | 'conflicts' | 'examinedTip' | 'foundOnBase'
>;

interface Subject {
  task: TaskRecord;
  snapshot: SnapshotCommit;
  /** Of the base. Absent if that branch is gone. */
  tip: string | undefined;
  check: string | undefined;
}

/** How a task's files stand against its base. */
export async function examine(git: Git, { task, snapshot, tip, check }: Subject): Promise<Examined> {
  const known = task.baseCommit ?? snapshot.commit;
  const to = snapshot.commit;
  const foundOnBase =
    tip && tip !== known && (await hadChanges(git, task, to))
      ? await findOnBase(git, { from: known, to, tip, since: task.examinedTip ?? task.reverted?.commit })
      : undefined;
  // The agent or the user may have merged or rebased in the worktree.
  const hasNewHistory = String(snapshot.parents) !== String(task.snapshot?.parents);
  const from = tip && !foundOnBase && hasNewHistory ? await latestBaseCommit(git, { tip, commit: to, known }) : known;
  const files = await changedFiles(git, from, to);
  const hasMoved = tip !== undefined && tip !== from && !foundOnBase;
  const [flags, behind, merged] = await Promise.all([
    reviewFlags(git, { from, to, files }, check),
    hasMoved ? countCommits(git, from, tip) : 0,
    hasMoved && files.length > 0 ? applyChange(git, { from, to, onto: tip }).catch(() => undefined) : undefined,
  ]);
  return {
    baseCommit: from,
    diff: diffStat(files),
    examinedTip: tip,
    foundOnBase,
    behind: behind || undefined,
    flags: flags.length > 0 ? flags : undefined,
    conflicts: merged?.conflicts.length ? merged.conflicts.slice(0, CONFLICTS_LISTED) : undefined,
  };
}

/** A task that only took in the base's own commits has them "on the base" too, and has landed nothing. */
async function hadChanges(git: Git, { baseCommit, snapshot, diff }: TaskRecord, to: string): Promise<boolean> {
  if (!baseCommit || !snapshot || !diff?.files) return false;
  if (snapshot.commit === to) return true;
  const [before, now] = await Promise.all([
    changedPaths(git, baseCommit, snapshot.commit),
    changedPaths(git, baseCommit, to),
  ]);
  const stillChanged = new Set(now);
  return before.some((path) => stillChanged.has(path));
}

/** A commit from outside may hold other work too, so then it is the task's own change. */
export function landedChange({ landed, baseCommit }: TaskRecord): { from: string; to: string } | undefined {
  if (landed?.onto) return { from: landed.onto, to: landed.commit };
  return landed?.snapshot && baseCommit ? { from: baseCommit, to: landed.snapshot } : undefined;
}

/** A commit of the base that holds the whole change, however it got there: merged, squashed, picked or applied. */
export async function findOnBase(
  git: Git,
  { from, to, tip, since }: { from: string; to: string; tip: string; since?: string },
): Promise<string | undefined> {
  const test = async (onto: string) => {
    const merged = await applyChange(git, { from, to, onto }).catch(() => undefined);
    if (merged?.conflicts.length) return 'conflicts';
    return merged?.tree === (await treeOf(git, onto)) ? 'holds' : 'lacks';
  };
  const atTip = await test(tip);
  if (atTip !== 'conflicts') return atTip === 'holds' ? tip : undefined;
  // Later commits may have built on its lines.
  const paths = (await changedPaths(git, from, to)).slice(0, 100);
  const earlier = await git.ask([
    '--literal-pathspecs',
    'rev-list',
    '--reverse',
    tip,
    `^${from}`,
    ...(since ? [`^${since}`] : []),
    '--',
    ...paths,
  ]);
  for (const commit of (earlier ?? '').split('\n').slice(0, COMMITS_SEARCHED)) {
    if (commit && commit !== tip && (await test(commit)) === 'holds') return commit;
  }
  return undefined;
}
