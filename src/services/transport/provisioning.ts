import { notices, warnings } from '../../contracts/catalog/warnings.ts';
import { messageOf } from '../../contracts/failure.ts';
import type { CachePlan } from '../../contracts/worker-cache.ts';
import type { Job, WorkspacePlan } from '../../contracts/worker-jobs.ts';
import { ExecutorCache } from '../../executors/executor-cache.ts';
import { Unreachable } from '../../executors/unreachable.ts';
import { KeyedMutex } from '../../platform/async.ts';
import { planCache } from '../../projects/cache-plan.ts';
import type { JobRecord, TaskRecord } from '../../store/records.ts';
import type { Executors, WorkerAddress } from '../catalogs/executors.ts';
import type { SettingsService } from '../catalogs/settings.ts';
import type { Conversations } from '../conversations/conversations.ts';
import type { Projects } from '../projects/projects.ts';
import { Service } from '../service.ts';
import type { Caches } from './caches.ts';
import type { Jobs } from './jobs.ts';
import type { Leases } from './leases.ts';
import type { Workers } from './workers.ts';

/** What an executor's jobs share, across all its workers: ports, the cache, and turns at the check. */
export class Provisioning extends Service<{
  settings: SettingsService;
  conversations: Conversations;
  projects: Projects;
  executors: Executors;
  leases: Leases;
  workers: Workers;
  jobs: Jobs;
  caches: Caches;
}> {
  readonly #checkQueues = new KeyedMutex();
  /** Checks that have had their turn, and may not have reached their worker yet. */
  readonly #admitted = new Set<string>();

  /** The job as it is to be sent, once it may be. */
  async provide(job: JobRecord, address: WorkerAddress, spec: Job): Promise<Job> {
    const plan = planOf(spec);
    if (!plan) return spec;
    const task = { ...this.deps.conversations.task(job.conversationId), executor: address.executor };
    // A check that follows another job finds its worktree prepared.
    const isPrepared = spec.kind === 'check' && this.deps.leases.hadOtherJob(task, job.id, plan);
    const planned = isPrepared ? undefined : await this.#cachePlan(task, plan);
    const isPerTask = this.deps.executors.get(address.executor).perTask !== undefined;
    const cachePlan = isPerTask ? await this.#fromServer(job, task, address, planned) : planned;
    if (spec.kind === 'check' && plan.checkConcurrency) await this.#awaitTurn(job, task, plan.checkConcurrency);
    const stored = this.deps.jobs.get(job.id);
    if (stored?.state !== 'pending') return spec;

    const { variables, wasUsed } = await this.deps.leases.enter(task, job.id, plan);
    if (spec.kind !== 'run') {
      const baseEnv = { ...spec.baseEnv, ...variables };
      return { ...spec, baseEnv, workspace: { ...plan, cachePlan, wasUsed } };
    }
    const agent = { ...spec.agent, baseEnv: { ...spec.agent.baseEnv, ...variables } };
    return { ...spec, agent, where: { ...plan, cachePlan, wasUsed }, prepareOnly: stored.install !== undefined };
  }

  async #cachePlan(task: TaskRecord, plan: WorkspacePlan): Promise<CachePlan | undefined> {
    const { projects, executors, conversations, settings } = this.deps;
    if (!plan.setup || !plan.cache?.paths.length) return undefined;
    const { projectId, baseBranch: base, executor } = task;
    const cachePlan = await planCache(projects.git(projectId), plan, {
      projectId,
      base,
      tip: await projects.baseTip(projectId, base),
      place: [executor, executors.info(executor).address, process.versions.modules],
      limitBytes: settings.get().cacheLimitGb * 1e9,
    });
    if (cachePlan) this.deps.caches.noteUse(projectId, executor);
    else conversations.warnOnce(task.id, warnings.cacheWithoutKey(plan.cache.key));
    return cachePlan;
  }

  /**
   * An agent can write to all that its own worker has. So an entry is made only by a task's first job, which is sent
   * once to prepare the worktree and, when the server has the entry, again to start the agent.
   */
  async #fromServer(job: JobRecord, task: TaskRecord, address: WorkerAddress, plan: CachePlan | undefined) {
    const { executors, jobs } = this.deps;
    const cache = new ExecutorCache(this.context.home, executors.get(address.executor));
    if (job.install?.isPrepared) await this.#collect(job, cache, address, job.install.plan);
    else if (job.install) return job.install.plan;
    if (job.install || !plan) return undefined;

    const installer = () =>
      jobs
        .list()
        .find(
          ({ install, state }) =>
            state !== 'ended' && install?.plan.key === plan.key && install.plan.base === plan.base,
        );
    const other = cache.give(plan) ? undefined : installer();
    if (other) await this.#until(job, () => installer()?.id !== other.id);
    const given = cache.give(plan);
    if (given) return { ...plan, given };
    const isFirst = job.runId && !this.store.runs.get(job.runId)?.previousId && !task.worktree && !task.snapshot;
    if (!isFirst || !plan.baseTrees.includes(plan.tree) || installer()) return undefined;
    jobs.noteInstall(job.id, { plan });
    return plan;
  }

  async #collect(job: JobRecord, cache: ExecutorCache, address: WorkerAddress, plan: CachePlan): Promise<void> {
    const { workers, conversations, jobs } = this.deps;
    try {
      await cache.collect(workers.courier(await workers.idAt(address)), address.scope, plan);
    } catch (error) {
      if (error instanceof Unreachable) throw error;
      conversations.warn(job.conversationId, warnings.notCached(messageOf(error)));
    }
    jobs.noteInstall(job.id, undefined);
  }

  /** First come, first served. The count is read from the stored jobs, so it holds across a restart. */
  async #awaitTurn(job: JobRecord, { id, projectId, executor }: TaskRecord, limit: number): Promise<void> {
    const { jobs, conversations } = this.deps;
    const isRunning = (other: JobRecord) => {
      if (other.kind !== 'check' || other.state === 'ended' || other.id === job.id) return false;
      const owner = conversations.get(other.conversationId);
      const hasTurn = other.state !== 'pending' || this.#admitted.has(other.id);
      return hasTurn && owner.projectId === projectId && owner.executor === executor;
    };
    const hasRoom = () => jobs.list().filter(isRunning).length < limit;
    if (this.#admitted.has(job.id)) return;
    if (!hasRoom()) conversations.emit(id, { type: 'notice', ...notices.checkWaits(limit, executor) });
    await this.#checkQueues.run(`${projectId}/${executor}`, async () => {
      await this.#until(job, hasRoom);
      this.#admitted.add(job.id);
    });
    void jobs.whenRemoved(job.id).then(() => this.#admitted.delete(job.id));
  }

  /** Also ends when the job is stopped. */
  async #until({ id }: JobRecord, condition: () => boolean): Promise<void> {
    const { jobs } = this.deps;
    while (jobs.get(id)?.state === 'pending' && !condition()) await jobs.nextChange();
  }
}

function planOf(spec: Job): WorkspacePlan | undefined {
  if (spec.kind === 'run') return typeof spec.where === 'string' ? undefined : spec.where;
  return spec.kind === 'check' ? spec.workspace : { ...spec.workspace, head: spec.content };
}
