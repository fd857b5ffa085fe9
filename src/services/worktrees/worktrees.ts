import type { Warning } from '../../contracts/actions.ts';
import { errors } from '../../contracts/catalog/errors.ts';
import { warnings } from '../../contracts/catalog/warnings.ts';
import { messageOf } from '../../contracts/failure.ts';
import { commitsToKeep, type Inspection, isUnsettled } from '../../contracts/inspection.ts';
import type { Snapshot } from '../../contracts/merging.ts';
import type { ProjectSettings } from '../../contracts/projects.ts';
import type {
  InspectedWorktree,
  JobResult,
  Preparation,
  SnapshotCommit,
  Workspace,
  WorkspacePlan,
} from '../../contracts/worker-jobs.ts';
import type { CallParams, CallValue } from '../../contracts/worker-protocol.ts';
import { unlessUnreachable } from '../../executors/unreachable.ts';
import { keepLfsContent } from '../../git/lfs.ts';
import { knownTreeOf, treeOf } from '../../git/repository.ts';
import { keepCommits, snapshotOf } from '../../git/snapshots.ts';
import { allow } from '../../lifecycle/guards.ts';
import { newId } from '../../platform/ids.ts';
import { preparationOf } from '../../projects/commands.ts';
import { personalPatterns } from '../../providers/personal-files.ts';
import type { AnyRecord, Details, SnapshotRecord, TaskRecord, WorkflowState } from '../../store/records.ts';
import type { Examined } from '../../worktrees/examine.ts';
import { examine } from '../../worktrees/examine.ts';
import { findingsOf } from '../../worktrees/findings.ts';
import {
  afterReplacing,
  branchAfter,
  halfWayAfter,
  isSameInspection,
  lastingPart,
  warningsOf,
} from '../../worktrees/inspections.ts';
import { parentsOf, stackOn } from '../../worktrees/stack-base.ts';
import { startingPoint, startWarnings } from '../../worktrees/starting-point.ts';
import type { Environments } from '../catalogs/environments.ts';
import type { Executors } from '../catalogs/executors.ts';
import type { Conversations } from '../conversations/conversations.ts';
import type { Projects } from '../projects/projects.ts';
import { Service } from '../service.ts';
import type { Workers } from '../transport/workers.ts';
import type { TaskLock, TaskLocks } from './locks.ts';

type FileCall = 'workspace.restore' | 'workspace.commit' | 'workspace.move' | 'workspace.remove';

/** Snapshots that are taken because the worktree may go. */
const BEFORE_REMOVAL: (Snapshot['reason'] | undefined)[] = ['delete', 'clean-up'];

/** The server's side of a task's worktree: what it should hold, and the snapshots of what it held. */
export class Worktrees extends Service<{
  environments: Environments;
  conversations: Conversations;
  projects: Projects;
  executors: Executors;
  workers: Workers;
  locks: TaskLocks;
}> {
  readonly #snapshots = this.store.collection<SnapshotRecord>('snapshot');

  folderOf({ kind, workspacePath = '', projectId }: AnyRecord): string {
    return kind === 'task' ? workspacePath : this.deps.projects.get(projectId).path;
  }

  preparation(projectId: string, settings: ProjectSettings): Preparation {
    return preparationOf(settings, this.deps.projects.get(projectId).path);
  }

  /** What a job needs to find the task's worktree, or to make it. */
  async plan(lock: TaskLock): Promise<{ plan: WorkspacePlan; settings: ProjectSettings }> {
    const [settings, personal] = await Promise.all([
      this.deps.projects.settingsOf(lock.task),
      personalPatterns(this.deps.projects.git(lock.task.projectId), lock.task.folder),
      lock.task.startCommit ? undefined : this.#start(lock.task),
    ]);
    const { projectId, startCommit: head = '', snapshot } = lock.task;
    const copy = [...(settings.copy ?? []), ...personal];
    return {
      plan: { ...this.#workspace(lock.task), ...this.preparation(projectId, { ...settings, copy }), head, snapshot },
      settings,
    };
  }

  /** Makes the worktree again if it is gone. `setup` waits for the next job. */
  async ensure(lock: TaskLock): Promise<string> {
    const { conversations, workers, executors, environments } = this.deps;
    const { id, task } = lock;
    this.#workspace(task);
    const params = { workspace: (await this.plan(lock)).plan, baseEnv: await environments.of(task.projectId) };
    const { path, warnings: problems } = await workers.call(executors.addressOf(task), 'workspace.create', params);
    if (path !== task.worktree) conversations.update(id, { worktree: path, workspacePath: path });
    for (const problem of problems) conversations.warn(id, warnings.worktree(problem));
    return path;
  }

  /** The worktree's path for a person to work in. A job's worktree is left as it is. */
  open(id: string): Promise<string> {
    return this.deps.locks.run(id, (lock) => {
      const { worktree, jobId, merge } = lock.task;
      if (worktree && (jobId || merge)) return worktree;
      allow(lock.task, 'open_worktree');
      return this.ensure(lock);
    });
  }

  async call<Name extends FileCall>(
    { task }: TaskLock,
    name: Name,
    params: Omit<CallParams<Name>, 'workspace' | 'baseEnv'>,
  ): Promise<CallValue<Name>> {
    const given = { ...params, ...(await this.#params(task)) };
    return this.deps.workers.call(this.deps.executors.addressOf(task), name, given as CallParams<Name>);
  }

  /** The task's files as they are now, or as last saved if the worktree is gone or out of reach. Nothing is recorded. */
  takeSnapshot(task: TaskRecord): Promise<SnapshotCommit | undefined> {
    return this.#read(task, 'workspace.snapshot');
  }

  /** The task's files as they are now. Undefined if the worktree is gone, and it throws if that is out of reach. */
  async readFiles(task: TaskRecord): Promise<SnapshotCommit | undefined> {
    const { workers, executors } = this.deps;
    return task.worktree
      ? workers.call(executors.addressOf(task), 'workspace.snapshot', await this.#params(task))
      : undefined;
  }

  /** The same commit as `takeSnapshot`, but only `LiveFiles.git` can read it: nothing is stored in the user's repository. */
  look(task: TaskRecord): Promise<SnapshotCommit | undefined> {
    return this.#read(task, 'workspace.look');
  }

  /** Whether an inspection would find something else than the last one did. It stores nothing. */
  async hasNewFindings(task: TaskRecord): Promise<boolean> {
    const { workers, executors } = this.deps;
    if (!task.worktree) return true;
    const finding = workers.call(executors.addressOf(task), 'workspace.findings', await this.#params(task));
    return !isSameInspection(await finding.catch(unlessUnreachable), task.inspection);
  }

  async #read(task: TaskRecord, call: 'workspace.snapshot' | 'workspace.look'): Promise<SnapshotCommit | undefined> {
    const { workers, executors } = this.deps;
    if (!task.worktree) return task.snapshot;
    const present = workers.call(executors.addressOf(task), call, await this.#params(task));
    return (await present.catch(unlessUnreachable)) ?? task.snapshot;
  }

  /** Inspects the worktree and takes in edits made by hand, between jobs. With a reason, the snapshot is listed. */
  async save(
    lock: TaskLock,
    reason?: Snapshot['reason'],
    beforeRemoval = BEFORE_REMOVAL.includes(reason),
  ): Promise<TaskRecord> {
    const { id, task } = lock;
    const { snapshot: present, inspection } = await this.#inspect(task, beforeRemoval);
    const snapshot = present ?? (task.startCommit ? await this.pristine(task, task.startCommit) : undefined);
    const isSame =
      !task.unsaved &&
      snapshot?.commit === task.snapshot?.commit &&
      JSON.stringify(inspection ?? {}) === JSON.stringify(task.inspection ?? {});
    // The user may have fetched the commit meanwhile.
    const awaitsCommit = task.flags?.some(({ kind }) => kind === 'submodule_commit');
    const found =
      snapshot && (!isSame || awaitsCommit) ? await this.#adoptInspected(task, snapshot, inspection) : undefined;
    // A done card goes on describing what landed.
    const change =
      found && task.landed
        ? {
            snapshot,
            unsaved: undefined,
            foundOnBase: found.foundOnBase,
            branch: found.branch,
            inspection: found.inspection,
          }
        : found;
    this.store.transaction(() => {
      if (change) this.deps.conversations.update(id, change);
      if (reason) this.record(id, reason);
    });
    return lock.task;
  }

  /** Refused unless the worktree still holds `saved`. Gives what the new files change about the task. */
  async replaceFiles(
    lock: TaskLock,
    snapshot: SnapshotCommit,
    { baseCommit = lock.task.baseCommit, saved = lock.task.snapshot ?? snapshot } = {},
  ): Promise<Details> {
    const inspection = afterReplacing(lock.task.inspection);
    const { projectId, halfWay: known } = lock.task;
    const halfWay = await halfWayAfter(this.deps.projects.git(projectId), { snapshots: known?.snapshots }, snapshot);
    const change = await this.#adopt(
      { ...lock.task, baseCommit, snapshot, inspection, halfWay, diff: undefined },
      snapshot,
    );
    await this.call(lock, 'workspace.restore', { saved, snapshot });
    return { ...change, inspection, halfWay };
  }

  async examine(
    task: TaskRecord,
    snapshot: SnapshotCommit,
    git = this.deps.projects.git(task.projectId),
  ): Promise<Examined> {
    const { projects } = this.deps;
    const repository = projects.git(task.projectId);
    const againstBase = async () => {
      const tip = await projects.baseTip(task.projectId, task.baseBranch);
      const settings = await projects.settingsAt(task.projectId, tip).catch(() => undefined);
      return examine(git, { task, snapshot, tip, rules: settings ?? {} });
    };
    const findingsFrom = async (baseCommit: string | undefined) => {
      // With no change, there is nothing to search.
      const isEmpty = baseCommit && !task.halfWay && snapshot.tree === (await knownTreeOf(git, baseCommit));
      return findingsOf(git, { ...task, baseCommit }, isEmpty ? baseCommit : snapshot.commit, repository);
    };
    const [examined, early] = await Promise.all([againstBase(), findingsFrom(task.baseCommit)]);
    const findings = examined.baseCommit === task.baseCommit ? early : await findingsFrom(examined.baseCommit);
    const flags = [...findings, ...(examined.flags ?? [])];
    // Part of the work being on the base does not make the task done.
    const foundOnBase = isUnsettled(task.inspection) ? undefined : examined.foundOnBase;
    return { ...examined, foundOnBase, flags: flags.length > 0 ? flags : undefined };
  }

  /** Never throws: a job must come to its end even if the repository has gone. */
  async afterJob(
    id: string,
    result: JobResult,
    before?: string,
  ): Promise<{ change: Details; settings?: ProjectSettings }> {
    const { conversations, projects } = this.deps;
    const task = conversations.task(id);
    const adopting = async () => {
      const { snapshot, inspection = task.inspection } = result.snapshot ? result : await this.#inspect(task);
      return snapshot ? this.#adoptInspected(task, snapshot, inspection, before) : {};
    };
    const [change, settings] = await Promise.all([
      adopting().catch((error: unknown) => {
        if (!this.store.closed) conversations.warn(id, warnings.snapshotFailed(messageOf(error)));
        return {};
      }),
      projects.settingsOf(task).catch(() => undefined),
    ]);
    return { change, settings };
  }

  /** Lists the task as it stands among its snapshots. */
  record(
    id: string,
    reason: Snapshot['reason'],
    { workflow, ...about }: Pick<SnapshotRecord, 'runId' | 'isUndo'> & { workflow?: WorkflowState } = {},
  ): void {
    const task = this.deps.conversations.task(id);
    const { snapshot, baseCommit, tipRunId, checkResult, resolving } = task;
    if (!snapshot) return;
    const record = { id: newId(8), commit: snapshot.commit, reason, ...about, at: new Date().toISOString() };
    const state = { snapshot, baseCommit, tipRunId, checkResult, resolving, workflow: workflow ?? task.workflow };
    this.#snapshots.put(record.id, { ...record, state }, id);
  }

  snapshots(id: string): SnapshotRecord[] {
    return this.#snapshots.list(id);
  }

  forgetSnapshots(id: string): void {
    for (const snapshot of this.snapshots(id)) this.#snapshots.delete(snapshot.id);
  }

  /** The snapshot of a worktree that holds just this commit. */
  async pristine({ projectId }: TaskRecord, commit: string): Promise<SnapshotCommit> {
    const git = this.deps.projects.git(projectId);
    return snapshotOf(git, await treeOf(git, commit), [commit]);
  }

  /** As last saved, if the worktree is out of reach. One that is gone has nothing unfinished in it. */
  async #inspect(task: TaskRecord, beforeRemoval = false): Promise<Partial<InspectedWorktree>> {
    const { workers, executors } = this.deps;
    const { snapshot, inspection } = task;
    if (!task.worktree) return { snapshot };
    const params = { ...(await this.#params(task)), beforeRemoval };
    try {
      return (await workers.call(executors.addressOf(task), 'workspace.inspect', params)) ?? { snapshot };
    } catch (error) {
      unlessUnreachable(error);
      return { snapshot, inspection };
    }
  }

  /** As `#adopt`, with what an inspection says of the branch and warns of. */
  async #adoptInspected(
    task: TaskRecord,
    snapshot: SnapshotCommit,
    found?: Inspection,
    alsoKeep?: string,
  ): Promise<Details> {
    const { conversations, projects } = this.deps;
    const git = projects.git(task.projectId);
    const noted = {
      inspection: lastingPart(found),
      branch: await branchAfter(git, task, found),
      halfWay: await halfWayAfter(git, task.halfWay, snapshot, found),
    };
    const [change, toShow] = await Promise.all([
      this.#adopt({ ...task, ...noted }, snapshot, alsoKeep),
      warningsOf(git, task, found),
      keepCommits(git, task.id, commitsToKeep(found)),
    ]);
    for (const warning of toShow) conversations.warnOnce(task.id, warning);
    return { ...change, ...noted };
  }

  /** Keeps a snapshot in the user's repository, and gives what it changes about the task. */
  async #adopt(task: TaskRecord, snapshot: SnapshotCommit, alsoKeep?: string): Promise<Details> {
    const kept = [snapshot.commit, task.baseCommit, alsoKeep].filter((commit) => commit !== undefined);
    const git = this.deps.projects.git(task.projectId);
    const [, found] = await Promise.all([
      keepCommits(git, task.id, kept),
      this.examine(task, snapshot),
      keepLfsContent(git, kept, task.baseCommit),
    ]);
    return { ...found, snapshot, unsaved: undefined };
  }

  async #params(task: TaskRecord) {
    return { workspace: this.#workspace(task), baseEnv: await this.deps.environments.of(task.projectId) };
  }

  #workspace({ id, projectId, workspacePath, branch, baseBranch, status }: TaskRecord): Workspace {
    if (!workspacePath) throw status === 'done' ? errors.finishedElsewhere(id) : errors.taskNotStarted(id);
    return { id, repository: this.deps.projects.get(projectId).path, path: workspacePath, branch, base: baseBranch };
  }

  async #start(task: TaskRecord): Promise<void> {
    const { conversations, projects } = this.deps;
    const git = projects.git(task.projectId);
    const { id, projectId, baseBranch } = task;
    // As the scheduler found them. One may land, or go back to its agent, before the base has been read.
    const parents = task.borrowedBranch ? [] : parentsOf(this.store, task);
    const isRemote = await projects.landsByPullRequest(projectId, baseBranch);
    // With the remote out of reach, work can still start from what was last fetched.
    const unfetched = (error: unknown) => conversations.warn(id, warnings.baseNotFetched(baseBranch, messageOf(error)));
    if (isRemote) await projects.fetchBase(projectId, baseBranch).catch(unfetched);
    const tips = await projects.baseTips(projectId, [baseBranch]);
    const { branchName } = await projects.settingsAt(projectId, tips.get(baseBranch));
    const start = await startingPoint(git, task, projects.get(projectId), { tips, branchName, isRemote });
    // Tasks that start together may be given one name before git has it.
    const isTaken = () =>
      branchName &&
      !task.borrowedBranch &&
      this.store.conversations
        .withStatus('running')
        .some(
          (other) =>
            other.id !== id && other.kind === 'task' && other.projectId === projectId && other.branch === start.branch,
        );
    const { commit, stackBase } = await stackOn(git, id, start.baseCommit, parents);
    if (stackBase) await keepCommits(git, id, [commit]);
    if (isTaken()) start.branch += `-${id}`;
    conversations.update(id, {
      ...start,
      ...(stackBase && { stackBase, startCommit: commit, baseCommit: commit, forkPoint: commit }),
    });
    // In a large repository these take a while, and the agent need not wait for them.
    const warn = async () => {
      const [found, config] = await Promise.all([
        isRemote ? ([] as Warning[]) : startWarnings(git, task),
        projects.config(task.projectId, task.baseBranch).catch(() => undefined),
      ]);
      if (config?.warnings.length) found.push(warnings.projectFile(config.warnings));
      for (const warning of found) conversations.warn(task.id, warning);
    };
    this.context.background('Looking at the checkout', warn());
  }
}
