import { refusal } from '../../contracts/failure.ts';
import { slug, taskBranchName } from '../../git/branch-name.ts';
import type { Git } from '../../git/git.ts';
import { behindUpstream, branchTips, currentBranch, uncommittedPaths } from '../../git/repository.ts';
import { counted, listSome } from '../../platform/text.ts';
import type { ProjectRecord, TaskRecord } from '../../store/records.ts';

/** The branch and commit that a task's first worktree gets. */
export async function startingPoint(git: Git, task: TaskRecord, project: ProjectRecord) {
  const tips = await branchTips(git);
  const tip = tips.get(task.baseBranch);
  if (tips.size === 0) {
    throw refusal(
      'NO_COMMITS',
      'The repository has no commit yet, so there is nothing for a task to start from.',
      'Make a first commit, then retry the task.',
    );
  }
  if (!tip) throw missingBranch(task.id, task.baseBranch, '--base');
  const workspacePath = task.workspacePath ?? usualWorkspacePath(project, task.id);
  if (!task.borrowedBranch || !task.branch) {
    return { workspacePath, branch: taskBranchName(task.title, task.id, tips), startCommit: tip, baseCommit: tip };
  }

  const startCommit = tips.get(task.branch);
  if (!startCommit) throw missingBranch(task.id, task.branch, '--branch');
  const baseCommit = await git.ask(['merge-base', tip, startCommit]);
  if (!baseCommit)
    throw refusal(
      'UNRELATED_BRANCHES',
      `${task.branch} and ${task.baseBranch} share no commit.`,
      'Choose another base with --base.',
    );
  return { workspacePath, branch: task.branch, startCommit, baseCommit };
}

export function usualWorkspacePath(project: ProjectRecord, taskId: string): string {
  return `worktrees/${slug(project.name) || project.id}/${taskId}`;
}

export function missingBranch(id: string, name: string, flag: string) {
  return refusal(
    'BRANCH_NOT_FOUND',
    `The branch ${name} no longer exists.`,
    `Bring it back, or choose another with \`signalbox task edit ${id} ${flag} BRANCH\`.`,
  );
}

/** What the user may expect a new task to have, and it does not. */
export async function startWarnings(
  git: Git,
  { baseBranch }: TaskRecord,
): Promise<{ kind: string; message: string }[]> {
  const [current, uncommitted, behind] = await Promise.all([
    currentBranch(git),
    uncommittedPaths(git),
    behindUpstream(git, baseBranch),
  ]);
  const warnings = [];
  if (current === baseBranch && uncommitted.length > 0) {
    const message = `Uncommitted changes in your checkout are not included in this task: ${listSome(uncommitted, 5)}.`;
    warnings.push({ kind: 'uncommitted_changes', message });
  }
  if (behind) {
    const message = `${baseBranch} is ${counted(behind.count, 'commit')} behind ${behind.upstream}. The task starts from your local ${baseBranch}.`;
    warnings.push({ kind: 'base_behind', message });
  }
  return warnings;
}
