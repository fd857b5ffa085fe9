import { waitsForPerson } from '../../contracts/task-status.ts';
import type { Task } from '../../contracts/tasks.ts';
import type { Context } from '../context.ts';
import { EXIT } from '../exit.ts';
import { raceTable } from '../views/race.ts';
import { head } from './follow.ts';
import { exitCodeOf, followTask, readTask } from './follow-task.ts';

export function readAttempts(context: Context, task: Task): Promise<Task[]> {
  return Promise.all((task.race?.attempts ?? [task.id]).map((id) => readTask(context, id)));
}

/** Waits until every attempt has settled. Its result is the attempt that got furthest, which is not thereby picked. */
export async function awaitRace(context: Context, first: Task, signal: AbortSignal): Promise<void> {
  process.exitCode = EXIT.failure;
  const started = await readAttempts(context, first);
  for (const attempt of started) {
    if (!signal.aborted) await followTask(context, attempt, { after: await head(context), signal });
  }
  if (signal.aborted) {
    context.note('Stopping the attempts…');
    await Promise.all(
      started.map(({ id }) => context.persist(() => context.call('POST /tasks/:id/stop', { params: { id } }))),
    );
  }
  const attempts = await readAttempts(context, first);
  const [leader = first] = attempts.toSorted((a, b) => progressOf(b) - progressOf(a));
  process.exitCode = signal.aborted ? EXIT.interrupted : exitCodeOf(leader);
  context.print(leader, () => raceTable(attempts));
}

function progressOf(task: Task): number {
  if (task.race?.picked === task.id) return 4;
  if (exitCodeOf(task) === EXIT.success) return task.diff?.files ? 3 : 2;
  return waitsForPerson(task) ? 1 : 0;
}
