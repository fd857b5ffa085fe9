/**
 * The worker's and the server's rules about git, run in this process on real repositories, with no server and no agent.
 *
 *   const bench = setUpWorkbench();
 *   const project = bench.project({ 'a.txt': 'a\n' }, { setup: 'touch made' });
 *   const task = await project.work('git stash');   // the shell command stands for an agent's turn
 *   task.flags; task.warnings; task.files; await task.work('git stash pop');
 *
 * The lifecycle, restarts, and what the user is told belong to world.ts.
 */
import { spawnSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll } from 'vitest';
import { changedPaths } from '../../src/git/diffs.ts';
import { Git } from '../../src/git/git.ts';
import { planCache } from '../../src/projects/cache-plan.ts';
import { checkSpec, preparationOf } from '../../src/projects/commands.ts';
import { SetupCache } from '../../src/worker/cache/setup-cache.ts';
import { workerFolder } from '../../src/worker/folder.ts';
import { startTrace } from '../../src/worker/inspection/git-trace.ts';
import { returnToBranch } from '../../src/worker/inspection/head.ts';
import { readReflogs } from '../../src/worker/inspection/history.ts';
import { inspectWorktree } from '../../src/worker/inspection/inspect.ts';
import { candidateCheckJob } from '../../src/worker/jobs/candidate-job.ts';
import { checkJob } from '../../src/worker/jobs/check-job.ts';
import { prepareWorktree } from '../../src/worker/workspaces/prepare.ts';
import { Spares } from '../../src/worker/workspaces/spares.ts';
import { Workspaces } from '../../src/worker/workspaces/workspaces.ts';
import { examine } from '../../src/worktrees/examine.ts';
import { findingsOf } from '../../src/worktrees/findings.ts';
import { warningsOf } from '../../src/worktrees/inspections.ts';
import { createRepository, scratchEnvironment, scratchFolder } from './scratch.ts';

export function setUpWorkbench(variables?) {
  const root = scratchFolder();
  const env = scratchEnvironment(root, variables);
  const folder = workerFolder(join(root, 'data'), 'test');
  const spares = new Spares(folder);
  const parts = { folder, spares, workspaces: new Workspaces(folder.root), cache: new SetupCache(folder, spares) };
  const contextOf = (emit = (_event) => {}) => ({ ...parts, emit, signal: new AbortController().signal });
  let names = 0;
  afterAll(async () => {
    await spares.clear();
    rmSync(root, { recursive: true, force: true, maxRetries: 5 });
  });

  /** `settings` may be changed between tasks. `cacheLimitBytes` is the board's own. */
  function project(files?, settings = {}) {
    const projectId = `project-${++names}`;
    const repository = createRepository(join(root, projectId), env, files);
    const git = new Git(repository.path, env);
    const tip = () => repository.git('rev-parse', 'main');

    async function planOf(workspace) {
      const plan = { ...workspace, repository: repository.path, ...preparationOf(settings, repository.path) };
      const terms = { projectId, base: 'main', tip: tip(), limitBytes: settings.cacheLimitBytes ?? 1e9 };
      return { ...plan, cachePlan: await planCache(git, plan, terms) };
    }

    function newTask() {
      const id = `task-${++names}`;
      const [head, branch] = [tip(), `signalbox/${id}`];
      const task = { id, branch, baseBranch: 'main', startCommit: head, baseCommit: head };
      const plan = () => planOf({ id, path: `worktrees/${id}`, branch, base: 'main', head, snapshot: task.snapshot });

      async function judge({ snapshot = task.snapshot, inspection = task.inspection }, warned) {
        const examined = await examine(git, { task, snapshot, tip: tip(), rules: settings });
        Object.assign(task, examined, { snapshot, inspection });
        const flags = [...(await findingsOf(git, task, snapshot.commit)), ...(examined.flags ?? [])];
        const warnings = [...warned, ...(await warningsOf(git, task, inspection))];
        const files = await changedPaths(git, task.baseCommit, snapshot.commit);
        return Object.assign(task, { flags, warnings, files });
      }

      task.work = async (shell) => {
        const warned = [];
        const context = contextOf((event) => event.type === 'warning' && warned.push(event));
        const { tree } = await prepareWorktree(await plan(), env, context);
        task.worktree = tree.path;
        const [baseBefore, reflogsBefore] = [tip(), await readReflogs(tree.git)];
        spawnSync('sh', ['-c', shell], { cwd: tree.path, env: { ...env, ...startTrace(tree) } });
        await tree.exists();
        await returnToBranch(tree);
        await judge(await inspectWorktree(tree, { baseBefore, reflogsBefore }), warned);
        if (!settings.check) return task;
        const result = await checkJob({ ...checkSpec(await plan(), settings, settings.check), baseEnv: env }, context);
        return Object.assign(await judge(result, warned), { checked: result.checked });
      };
      task.restore = async (snapshot) =>
        parts.workspaces.use(await plan(), env, (tree) => tree.restore(task.snapshot, snapshot));
      return task;
    }

    /** Runs the check on a commit in a worktree that no agent has been in. */
    async function checkClean(head) {
      const id = `candidate-${++names}`;
      const workspace = await planOf({ id, path: `candidates/${id}`, head });
      const job = { ...checkSpec(workspace, settings, settings.check), baseEnv: env };
      return (await candidateCheckJob(job, contextOf())).checked;
    }

    return { ...repository, id: projectId, api: git, settings, checkClean, work: (shell) => newTask().work(shell) };
  }

  return { root, env, home: folder.root, project };
}
