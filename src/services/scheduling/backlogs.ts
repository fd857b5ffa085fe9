import type { TaskRecord } from '../../store/records.ts';
import { Service } from '../service.ts';

/** The backlogs of projects in auto mode, kept in memory so that a task's end does not read thousands of others. */
export class Backlogs extends Service {
  readonly #backlogs = new Map<string, Map<string, TaskRecord>>();

  /** In the order in which tasks start. */
  of(projectId: string): TaskRecord[] {
    let backlog = this.#backlogs.get(projectId);
    if (!backlog) {
      const tasks = this.store.conversations.tasks({ projectId, status: 'backlog', order: 'priority' });
      backlog = new Map(tasks.map((task) => [task.id, task]));
      this.#backlogs.set(projectId, backlog);
    }
    return [...backlog.values()];
  }

  isKnownToHold(projectId: string, id: string): boolean {
    return this.#backlogs.get(projectId)?.has(id) ?? false;
  }

  /** Returns whether the task is, or was, in the backlog. */
  onChange(task: TaskRecord): boolean {
    const backlog = this.#backlogs.get(task.projectId);
    if (task.status !== 'backlog' || task.deletedAt) return backlog?.delete(task.id) ?? false;
    const known = backlog?.get(task.id);
    // A new task is the last of its priority, which mostly makes it the last of all.
    const neighbour = known ?? (backlog && [...backlog.values()].at(-1));
    const keepsOrder = known
      ? known.priority === task.priority
      : neighbour && neighbour.priority >= task.priority && neighbour.createdAt < task.createdAt;
    if (keepsOrder) backlog?.set(task.id, task);
    else this.forget(task.projectId);
    return true;
  }

  forget(projectId: string): void {
    this.#backlogs.delete(projectId);
  }
}
