import { refusal, wrongUsage } from '../../contracts/failure.ts';
import type { ProposedTask } from '../../contracts/workflows.ts';
import { findCycle } from '../tasks/dependencies.ts';

/** Each task after those that it depends on. Refuses a proposal that has no such order. */
export function inOrder(tasks: ProposedTask[]): ProposedTask[] {
  const byKey = new Map<string, ProposedTask>();
  for (const task of tasks) {
    if (byKey.has(task.key)) throw wrongUsage('INVALID_PROPOSAL', `Two tasks have the key ${task.key}.`);
    byKey.set(task.key, task);
  }
  for (const { key, after = [] } of tasks) {
    const unknown = after.find((other) => !byKey.has(other));
    if (unknown !== undefined)
      throw wrongUsage('INVALID_PROPOSAL', `${key} comes after ${unknown}, and no task has that key.`);
    const cycle = findCycle(key, after, (other) => byKey.get(other)?.after ?? []);
    if (cycle) {
      throw refusal(
        'DEPENDENCY_CYCLE',
        `These tasks would wait for each other: ${cycle.join(' → ')}.`,
        'Drop one of the dependencies.',
      );
    }
  }
  const ordered = new Set<ProposedTask>();
  const place = (task: ProposedTask | undefined) => {
    if (!task || ordered.has(task)) return;
    for (const key of task.after ?? []) place(byKey.get(key));
    ordered.add(task);
  };
  tasks.forEach(place);
  return [...ordered];
}
