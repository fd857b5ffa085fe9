import type { Task } from '../../contracts/tasks.ts';
import { createStore } from '../lib/store.ts';

/** The ids of the cards that a bulk action applies to. */
export const selection = createStore<ReadonlySet<string>>(new Set());

export function toggleSelected({ id }: Task): void {
  const next = new Set(selection.get());
  if (!next.delete(id)) next.add(id);
  selection.set(next);
}

export function clearSelection(): void {
  selection.set(new Set());
}
