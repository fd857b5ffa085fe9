import type { SnapshotCommit, Workspace } from '../../contracts/worker-jobs.ts';
import { unlessUnreachable } from '../../executors/unreachable.ts';
import { KeyedMutex } from '../../platform/async.ts';
import { Service } from '../service.ts';
import type { Services } from '../services.ts';
import type { Place } from './executors.ts';

const SWEEP_MS = 60_000;

/** A task's worktree on an executor that the task is not on: one that it left, or never got to. */
export interface Leftover {
  executor: string;
  projectId: string;
  workspace: Workspace;
  /** Without it, the worktree holds nobody's work. */
  saved?: SnapshotCommit;
}

/** Removes the sandboxes, containers, pods and worktrees that no task needs any more, now or when they can be reached. */
export class Releases extends Service {
  readonly #places = this.store.collection<Place>('place');
  readonly #leftovers = this.store.collection<Leftover>('leftover');
  readonly #borrowed = new Set<string>();
  readonly #sweeping = new KeyedMutex();

  constructor(services: Services) {
    super(services);
    services.conversations.onStatus(({ id, executor }) => this.#places.get(keyOf(executor, id)) && this.sweepSoon(id));
  }

  resume(): void {
    const sweep = () => this.store.closed || this.#sweepAll();
    setInterval(sweep, SWEEP_MS).unref();
    sweep();
  }

  /** Stored before it is made, so that none is ever forgotten. */
  note(place: Place): void {
    const key = keyOf(place.executor, place.scope);
    if (this.services.executors.get(place.executor).perTask && !this.#places.get(key)) this.#places.put(key, place);
  }

  /** Its task may have been stopped, and the place released, while it was being made. */
  noteAgain(place: Place): void {
    if (!this.services.executors.has(place.executor)) return;
    this.note(place);
    if (this.#places.get(keyOf(place.executor, place.scope)) && !this.#isNeeded(place)) this.sweepSoon(place.scope);
  }

  /** For work that belongs to no task. */
  async borrow<Value>(place: Place, work: () => Promise<Value>): Promise<Value> {
    this.#borrowed.add(place.scope);
    try {
      return await work();
    } finally {
      await this.#release(place).catch(() => {});
      this.#borrowed.delete(place.scope);
    }
  }

  leave(leftover: Leftover): void {
    this.#leftovers.put(keyOf(leftover.executor, leftover.workspace.id), leftover);
  }

  claim(executor: string, taskId: string): void {
    this.#leftovers.delete(keyOf(executor, taskId));
  }

  /** For use inside `exclusively`. Returns why the leftover stays, if it does. */
  async clear(executor: string, taskId: string): Promise<string | undefined> {
    const { workers, executors, environments } = this.services;
    const leftover = this.#leftovers.get(keyOf(executor, taskId));
    if (!leftover) return undefined;
    const { workspace, saved, projectId } = leftover;
    const place = executors.placeOf({ id: taskId, executor });
    const params = { workspace, baseEnv: await environments.of(projectId) };
    if (saved) {
      const { held } = await workers.call(place, 'workspace.remove', { ...params, saved });
      if (held) return held;
    } else if (!executors.get(executor).perTask) await workers.call(place, 'workspace.discard', params);
    this.claim(executor, taskId);
    return undefined;
  }

  /** For use inside `exclusively`. */
  async releaseUnused(scope: string): Promise<void> {
    for (const place of this.#places.list())
      if (place.scope === scope && !this.#isNeeded(place)) await this.#release(place).catch(unlessUnreachable);
  }

  sweepSoon(id: string): void {
    const { workspaces } = this.services;
    const sweep = async () => {
      for (const { executor, workspace } of this.#leftovers.list())
        if (workspace.id === id) await this.clear(executor, id).catch(unlessUnreachable);
      await this.releaseUnused(id);
    };
    const work = () => (this.store.conversations.get(id) ? workspaces.exclusively(id, sweep) : sweep());
    this.services.background('Releasing an executor', this.#sweeping.run(id, work));
  }

  /** Before an executor is removed. What can't be reached is given up. */
  async releaseAll(executor: string): Promise<void> {
    for (const leftover of this.#leftovers.list()) this.claim(executor, leftover.workspace.id);
    const places = this.#places.list().filter((place) => place.executor === executor);
    await Promise.all(places.map((place) => this.#release(place).catch(unlessUnreachable)));
    for (const { scope } of places) this.#places.delete(keyOf(executor, scope));
  }

  #sweepAll(): void {
    const { executors, cleanUp } = this.services;
    const unused = this.#places.list().filter((place) => !this.#isNeeded(place));
    const ids = [...unused.map(({ scope }) => scope), ...this.#leftovers.list().map(({ workspace }) => workspace.id)];
    for (const id of new Set(ids)) this.sweepSoon(id);
    const finishedElsewhere = this.store.conversations
      .tasksWithWorktrees()
      .filter(({ executor }) => executors.has(executor) && executors.get(executor).isolated);
    for (const { id } of finishedElsewhere) this.services.background('Cleaning up', cleanUp.finish(id));
  }

  #isNeeded({ executor, scope }: Place): boolean {
    if (this.#borrowed.has(scope) || this.#leftovers.get(keyOf(executor, scope))) return true;
    const task = this.store.conversations.get(scope);
    if (task?.kind !== 'task' || task.executor !== executor) return false;
    return Boolean(task.worktree ?? task.merge) || this.services.jobs.list(scope).length > 0;
  }

  async #release({ executor, scope }: Place): Promise<void> {
    this.services.workers.unlink(executor, scope);
    await this.services.executors.get(executor).perTask?.release(scope);
    this.#places.delete(keyOf(executor, scope));
  }
}

function keyOf(executor: string, scope: string): string {
  return `${executor}/${scope}`;
}
