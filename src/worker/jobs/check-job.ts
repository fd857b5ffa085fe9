import type { CheckJob, JobResult } from '../../contracts/worker-jobs.ts';
import { prepareWorktree } from '../workspaces/prepare.ts';
import type { JobContext } from './job-context.ts';
import { runProjectCommand } from './project-command.ts';

export async function checkJob({ workspace, check, baseEnv }: CheckJob, context: JobContext): Promise<JobResult> {
  const worktree = await prepareWorktree(workspace, baseEnv, context);
  const takeSnapshot = () => context.workspaces.use(workspace, baseEnv, (tree) => tree.snapshot());
  const before = await takeSnapshot();
  if (!before) throw new Error(`The worktree ${worktree.path} was removed before its check.`);
  const { passed, problem, output } = await runProjectCommand('check', check, worktree.git, context);
  const checked = { tree: before.tree, passed, output: passed ? '' : `${output}\n\nThe check ${problem}.`.trim() };
  return { status: 'completed', checked, snapshot: await takeSnapshot() };
}
