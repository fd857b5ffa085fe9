import type { Run } from './conversations.ts';
import type { Task } from './tasks.ts';

/** A run's time so far. The clock stands still while it waits for a person. */
export function runMs({ startedAt, endedAt, waitedMs = 0, waitingSince }: Run, now = Date.now()): number {
  const stoppedAt = waitingSince ?? endedAt;
  return Math.max(0, (stoppedAt ? Date.parse(stoppedAt) : now) - Date.parse(startedAt) - waitedMs);
}

/** The time of all its runs, with the one that is under way. */
export function taskMs({ durationMs, runs }: Pick<Task, 'durationMs' | 'runs'>, now = Date.now()): number {
  const last = runs.at(-1);
  return durationMs + (last && !last.endedAt ? runMs(last, now) : 0);
}

/** The change that ends a run's wait. */
export function afterWait({ waitedMs = 0, waitingSince }: Run, at: string): Partial<Run> {
  if (!waitingSince) return {};
  return { waitingSince: undefined, waitedMs: waitedMs + Math.max(0, Date.parse(at) - Date.parse(waitingSince)) };
}
