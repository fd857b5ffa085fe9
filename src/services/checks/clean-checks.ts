import { notices } from '../../contracts/catalog/warnings.ts';
import { toErrorInfo } from '../../contracts/failure.ts';
import type { ProjectSettings } from '../../contracts/projects.ts';
import type { CheckJob, JobResult, Workspace } from '../../contracts/worker-jobs.ts';
import type { RunCheck, RunOutcome } from '../../evidence/findings.ts';
import { RUN_PURPOSES } from '../../evidence/findings.ts';
import { resultKey } from '../../evidence/result-key.ts';
import { treeOf } from '../../git/repository.ts';
import { snapshotOf } from '../../git/snapshots.ts';
import { checkSpec } from '../../projects/commands.ts';
import type { CleanCheck, Inquiry, JobRecord, TaskRecord } from '../../store/records.ts';
import type { Environments } from '../catalogs/environments.ts';
import type { Executors } from '../catalogs/executors.ts';
import type { Conversations } from '../conversations/conversations.ts';
import type { Projects } from '../projects/projects.ts';
import { Service } from '../service.ts';
import type { Jobs } from '../transport/jobs.ts';
import type { Workers } from '../transport/workers.ts';
import type { Worktrees } from '../worktrees/worktrees.ts';
import type { CheckResults } from './check-results.ts';

/** Which check is asked about, and the commit of the base whose settings apply. */
type Terms = Pick<CleanCheck, 'base' | 'command'>;
type Site = Pick<TaskRecord, 'projectId' | 'executor'>;

/** Ends a question at the first run whose answer is not known. */
class Unanswered {
  readonly check: CleanCheck;
  constructor(check: CleanCheck) {
    this.check = check;
  }
}

/** Checks in worktrees that no agent has been in: the only ones whose results are shared, or trusted for a landing. */
export class CleanChecks extends Service<{
  environments: Environments;
  conversations: Conversations;
  projects: Projects;
  executors: Executors;
  workers: Workers;
  jobs: Jobs;
  worktrees: Worktrees;
  checkResults: CheckResults;
}> {
  /**
   * Answers a question from known results, or gives the run that it needs next. Asking again after that run starts
   * from the top, so a restart in between loses nothing.
   */
  async ask<Answer>(
    task: TaskRecord,
    terms: Terms,
    { outcomes }: Inquiry,
    question: (run: RunCheck) => Promise<Answer>,
  ): Promise<{ answer: Answer; next?: undefined } | { answer?: undefined; next: CleanCheck }> {
    const git = this.deps.projects.git(task.projectId);
    const run: RunCheck = async (tree, purpose) => {
      if (outcomes[tree]) return outcomes[tree];
      const key = await this.#key(task, terms, tree);
      const known = this.deps.checkResults.get(key, purpose);
      if (known) return known;
      const isBase = tree === (await treeOf(git, terms.base));
      const commit = isBase ? terms.base : (await snapshotOf(git, tree, [terms.base])).commit;
      throw new Unanswered({ ...terms, key, commit, tree, purpose });
    };
    try {
      return { answer: await question(run) };
    } catch (error) {
      if (error instanceof Unanswered) return { next: error.check };
      throw error;
    }
  }

  async describe(task: TaskRecord, terms: Terms, commit: string, purpose: CleanCheck['purpose']): Promise<CleanCheck> {
    const tree = await treeOf(this.deps.projects.git(task.projectId), commit);
    return { ...terms, key: await this.#key(task, terms, tree), commit, tree, purpose };
  }

  /** Makes the job, and says so in the task's log. */
  start(job: Pick<JobRecord, 'handler' | 'conversationId' | 'subject' | 'inquiry'>, clean: CleanCheck): string {
    this.deps.conversations.emit(job.conversationId, {
      type: 'notice',
      ...notices.evidence(`${RUN_PURPOSES[clean.purpose]}.`),
    });
    return this.deps.jobs.create({ ...job, kind: 'check', clean });
  }

  /** `name` is that of the worktree. Of several jobs for the same run, the first makes it and the others wait. */
  async buildSpec(job: JobRecord, clean: CleanCheck, name = job.id) {
    const { conversations, projects, jobs, worktrees, executors, environments, checkResults } = this.deps;
    const ahead = () => jobs.list().find((other) => other.clean?.key === clean.key);
    for (let first = ahead(); ; first = ahead()) {
      const checked = checkResults.get(clean.key, clean.purpose);
      if (checked) return { result: { status: 'completed', checked } satisfies JobResult };
      if (!first || first.id === job.id || !jobs.get(job.id)) break;
      await jobs.whenRemoved(first.id);
    }
    const task = conversations.task(job.conversationId);
    const settings = await projects.settingsAt(task.projectId, clean.base);
    const preparation = worktrees.preparation(task.projectId, settings);
    const workspace = { ...this.workspace(task, name), ...preparation, head: clean.commit };
    const spec: CheckJob = {
      ...checkSpec(workspace, settings, clean.command),
      // These are meant to fail.
      ...(clean.purpose === 'new_tests' && { retries: 0 }),
      exact: true,
      baseEnv: await environments.of(task.projectId),
    };
    return { address: executors.addressOf(task), spec };
  }

  /** Keeps a job's result, and gives the inquiry with it. */
  record({ conversationId, clean, inquiry, workerId }: JobRecord, { checked, error }: JobResult): Inquiry {
    const { outcomes = {} } = inquiry ?? {};
    if (!clean) return { ...inquiry, outcomes };
    const isAbout = checked?.tree === clean.tree;
    if (isAbout && workerId)
      this.deps.checkResults.put(this.deps.conversations.task(conversationId).projectId, clean, checked);
    // No other place shows why the base's tests failed.
    if (isAbout && !checked.passed && clean.purpose === 'base_tests')
      this.deps.conversations.emit(conversationId, { type: 'output', source: 'check', content: `${checked.output}\n` });
    const outcome: RunOutcome = isAbout ? checked : { error: error?.message ?? 'The check did not run to its end.' };
    return { ...inquiry, outcomes: { ...outcomes, [clean.tree]: outcome } };
  }

  async removeWorktree(task: TaskRecord, name: string, workerId: string | undefined): Promise<void> {
    const { workers, environments, executors } = this.deps;
    const params = { workspace: this.workspace(task, name), baseEnv: await environments.of(task.projectId) };
    const removal = workerId
      ? workers.callWorker(workerId, 'workspace.discard', params)
      : workers.call(executors.addressOf(task), 'workspace.discard', params);
    await removal.catch((error: unknown) => {
      // The job is then finalized again, so the worktree is not left for good.
      if (toErrorInfo(error).code === 'DISK_FULL') throw error;
      if (!this.store.closed) this.context.log('A candidate could not be removed', error);
    });
  }

  workspace({ projectId }: TaskRecord, name: string): Workspace {
    return { id: `candidate-${name}`, repository: this.deps.projects.get(projectId).path, path: `candidates/${name}` };
  }

  /** Runs with the same key give the same result. */
  async keyOf(
    { projectId, executor }: Site,
    settings: ProjectSettings,
    command: string,
    tree: string,
  ): Promise<string> {
    const { projects, environments, executors, worktrees } = this.deps;
    const { testReport, copy, commandTimeoutMinutes } = settings;
    const { checkConcurrency: _, ...preparation } = worktrees.preparation(projectId, settings);
    const how = [projectId, executors.info(executor), preparation, testReport, commandTimeoutMinutes];
    return resultKey(projects.git(projectId), { tree, command, env: await environments.of(projectId), copy, how });
  }

  async #key(task: TaskRecord, { base, command }: Terms, tree: string): Promise<string> {
    return this.keyOf(task, await this.deps.projects.settingsAt(task.projectId, base), command, tree);
  }
}
