import { messageOf } from '../../contracts/failure.ts';
import type { CleanUp, Snapshot } from '../../contracts/merging.ts';
import { Unreachable } from '../../executors/unreachable.ts';
import { branchTip } from '../../git/repository.ts';
import type { TaskRecord } from '../../store/records.ts';
import { Service } from '../service.ts';
import type { Services } from '../services.ts';

const HELD = 'clean_up_held';

/** Removes the worktrees and branches of finished tasks: only those that we made, and only once they are saved. */
export class WorktreeCleanUp extends Service {
  readonly #outOfReach = new Set<string>();

  constructor(services: Services) {
    super(services);
    services.conversations.onStatus(
      ({ id, status }) => status === 'done' && services.background('Cleaning up', this.#cleanUp(id)),
    );
  }

  /** Finishes what a server that was killed had still to do. */
  async resume(): Promise<void> {
    const tasks = this.store.conversations.tasksWithWorktrees().filter(isFinished);
    for (const { id, warnings, executor } of tasks) {
      if (this.services.executors.get(executor).isolated) this.#outOfReach.add(id);
      else if (!warnings.some(({ kind }) => kind === HELD)) await this.#cleanUp(id);
    }
  }

  /** Tries again, if its executor was out of reach the last time. */
  async finish(id: string): Promise<void> {
    if (this.#outOfReach.delete(id)) await this.#cleanUp(id);
  }

  async sweep(projectId: string): Promise<CleanUp> {
    const result: CleanUp = { removed: [], held: [] };
    for (const task of this.store.conversations.tasksWithWorktrees()) {
      if (task.projectId !== projectId || !isFinished(task)) continue;
      const reason = await this.#cleanUp(task.id);
      if (reason) result.held.push({ taskId: task.id, reason });
      else result.removed.push(task.id);
    }
    return result;
  }

  /** The card goes only once its files are saved. */
  async deleteTask(id: string): Promise<void> {
    const { conversations, workspaces, tasks } = this.services;
    if (conversations.task(id).deletedAt) return;
    await tasks.stop(id);
    await workspaces.exclusively(id, async () => {
      await workspaces.save(id, 'delete');
      conversations.update(id, { deletedAt: new Date().toISOString() });
    });
    // A message that slipped in meanwhile must not run for a deleted task.
    await tasks.stop(id);
    await this.#cleanUp(id, 'delete');
    this.services.scheduler.wake();
  }

  /** Returns why the worktree stays, if it does. */
  #cleanUp(id: string, savedFor?: Snapshot['reason']): Promise<string | undefined> {
    const { conversations, workspaces } = this.services;
    return workspaces.exclusively(id, async (task) => {
      if (!isFinished(task) || !task.workspacePath || (!task.worktree && !task.deletedAt)) return undefined;
      const held = await this.#remove(task, savedFor).catch((error: unknown) => {
        if (error instanceof Unreachable) this.#outOfReach.add(id);
        return messageOf(error);
      });
      await this.services.releases.releaseUnused(id);
      const message = `Its worktree was kept at ${task.worktree}. ${held}`;
      if (!held) conversations.withdraw(id, HELD);
      else if (!task.warnings.some((warning) => warning.message === message))
        conversations.warn(id, { kind: HELD, message });
      return held;
    });
  }

  async #remove(found: TaskRecord, savedFor: Snapshot['reason'] | undefined): Promise<string | undefined> {
    const { conversations, workspaces, workers, projects } = this.services;
    await Promise.all([workers.closeSession(found), this.services.terminals.end(found.id)]);
    const task = savedFor ? found : await workspaces.save(found.id, 'clean-up');
    if (!task.deletedAt && task.foundOnBase === undefined && task.snapshot?.commit !== task.landed?.snapshot) {
      return 'It has edits that were made after the task landed. Send the task a message to carry on with them, or delete it.';
    }
    const { held } = await workspaces.call(task, 'workspace.remove', { saved: task.snapshot });
    if (held) return held;
    conversations.update(task.id, { worktree: undefined });

    // Git refuses to delete a branch that is checked out, and one that has moved holds commits that we never saved.
    const git = projects.git(task.projectId);
    if (task.branch && !task.borrowedBranch && (await branchTip(git, task.branch)) === task.snapshot?.parents[0]) {
      await git.ask(['branch', '--delete', '--force', '--', task.branch]);
    }
    return undefined;
  }
}

function isFinished({ status, deletedAt, jobId, merge }: TaskRecord): boolean {
  return (status === 'done' || deletedAt !== undefined) && !jobId && !merge;
}
