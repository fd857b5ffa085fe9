import { join } from 'node:path';
import type { Environment } from '../../contracts/values.ts';
import type { AgentSetup, Job, SnapshotCommit, Workspace, WorkspacePlan } from '../../contracts/worker-jobs.ts';
import type { CallName } from '../../contracts/worker-protocol.ts';
import { Git } from '../../git/git.ts';
import { branchTip } from '../../git/repository.ts';
import { isRecord } from '../../platform/lines.ts';
import type { JobRecord } from '../../store/records.ts';
import { Service } from '../service.ts';
import { Courier, type RepositoryPair, shortHash } from './courier.ts';
import { agentFor, environmentFor, refuseUnnamedVariables } from './credentials.ts';
import type { Place } from './executors.ts';
import { filesToCopy, hookFiles, pinnedSubmodules, repositorySetup } from './project-parts.ts';

type Planned = Workspace & Partial<WorkspacePlan>;

/** The fields of a call that mean something only on this machine. */
interface CallFields {
  workspace?: Planned;
  baseEnv?: Environment;
  snapshot?: SnapshotCommit;
}

/** Where the counterpart of one of the user's repositories is, under a worker's root. */
export function counterpartOf(path: string): string {
  return `repositories/${shortHash(path)}.git`;
}

/** Every job and call for an isolated worker passes through here, and what it needs from this machine goes ahead. */
export class Sending extends Service {
  courier(workerId: string): Courier {
    const { workers, home } = this.services;
    return new Courier((name, params) => workers.callAsIs(workerId, name, params), join(home, 'downloads'));
  }

  async job(workerId: string, job: JobRecord, spec: Job): Promise<Job> {
    const { workers, executors, resolver, runs } = this.services;
    const place = workers.placeOf(workerId);
    if (!executors.get(place.executor).isolated) return spec;
    if (spec.kind === 'run') {
      refuseUnnamedVariables(this.services, place.executor, resolver.resolve(runs.get(job.runId).choice, 'task').env);
      const agent = agentFor(this.services, place, spec.agent);
      await this.#furnishHome(workerId, place, spec.agent.baseEnv);
      if (typeof spec.where === 'string') return { ...spec, agent };
      return { ...spec, agent, where: (await this.#supply(workerId, spec.where, spec.agent.baseEnv)).workspace };
    }
    const baseEnv = environmentFor(this.services, place, spec.baseEnv);
    await this.#furnishHome(workerId, place, spec.baseEnv);
    if (spec.kind === 'check')
      return { ...spec, baseEnv, workspace: (await this.#supply(workerId, spec.workspace, spec.baseEnv)).workspace };
    const commits = [spec.content, spec.onto, spec.from, spec.snapshot.commit];
    return { ...spec, baseEnv, ...(await this.#supply(workerId, spec.workspace, spec.baseEnv, commits)) };
  }

  async call<Params>(workerId: string, name: CallName, params: Params): Promise<Params> {
    if (!isRecord(params)) return params;
    const place = this.services.workers.placeOf(workerId);
    const { workspace, baseEnv, snapshot } = params as CallFields;
    const given = name.startsWith('provider.')
      ? agentFor(this.services, place, params as Params & AgentSetup)
      : baseEnv && { baseEnv: environmentFor(this.services, place, baseEnv) };
    if (name.startsWith('provider.') || workspace?.head) await this.#furnishHome(workerId, place, baseEnv);
    if (!workspace) return { ...params, ...given };
    if (!workspace.head && !snapshot && !('hooksPath' in params))
      return { ...params, ...given, workspace: { ...workspace, repository: counterpartOf(workspace.repository) } };
    return {
      ...params,
      ...given,
      ...(await this.#supply(workerId, workspace, baseEnv, snapshot && [snapshot.commit])),
    };
  }

  async #furnishHome(workerId: string, { executor, scope }: Place, env: Environment | undefined): Promise<void> {
    const confined = env && this.services.executors.get(executor).confine?.(scope, env);
    if (confined) await this.services.workers.callAsIs(workerId, 'home.furnish', confined.home);
  }

  /** Gives the worker's repository all that the workspace is made from. The first commit is the one checked out. */
  async #supply<Given extends Planned>(workerId: string, given: Given, env?: Environment, more: string[] = []) {
    const courier = this.courier(workerId);
    const git = new Git(given.repository, env);
    const repository = counterpartOf(given.repository);
    const commits = [given.snapshot?.commit, given.head, ...more].flatMap((id) => id || []);
    const { setup, gitDir } = await repositorySetup(git);
    const { files: scripts, folder, configured } = await hookFiles(git, gitDir);
    const sent = scripts.size > 0 ? await courier.sendFolder(`${repository}/given-hooks`, scripts) : undefined;
    const hooks = sent ? { path: `${sent}/${folder}`, configured } : undefined;
    const workspace = { ...given, repository };
    const opening = { repository, setup: { ...setup, hooks }, workspace };
    const { root, prepared } = await courier.call('repository.open', opening);

    const branches = await this.#baseBranch(git, given.id);
    await courier.sendCommits({ git, repository }, [...commits, ...Object.values(branches)], branches);
    if (commits[0]) await this.#sendSubmodules(courier, { git, repository }, gitDir, commits[0]);
    const files = given.copy && !prepared ? await filesToCopy(git, given.copy.patterns) : undefined;
    const from = files && (await courier.sendFolder(`given/${given.id}`, files, { asCheckout: true }));
    const copy = from && given.copy ? { ...given.copy, from: `${root}/${from}` } : undefined;
    return { workspace: { ...workspace, copy }, hooksPath: hooks && `${root}/${hooks.path}` };
  }

  /** Agents compare their work with the base by its name. */
  async #baseBranch(git: Git, workspaceId: string): Promise<Record<string, string>> {
    const task = this.store.conversations.get(workspaceId);
    const tip = task?.kind === 'task' && (await branchTip(git, task.baseBranch));
    return tip ? { [task.baseBranch]: tip } : {};
  }

  /** They go where git keeps a submodule's objects, which is where the worker looks first. */
  async #sendSubmodules(courier: Courier, pair: RepositoryPair, gitDir: string, commit: string): Promise<void> {
    for (const { folder, git, commit: pinned } of await pinnedSubmodules(pair.git, gitDir, commit)) {
      const repository = `${pair.repository}/${folder}`;
      await courier.call('repository.open', { repository, setup: (await repositorySetup(git)).setup });
      await courier.sendCommits({ git, repository }, [pinned], { pinned });
    }
  }
}
