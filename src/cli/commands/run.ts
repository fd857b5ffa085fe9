import type { Command } from 'commander';
import { Failure } from '../../contracts/failure.ts';
import type { Task } from '../../contracts/tasks.ts';
import { type Context, handle } from '../context.ts';
import { catchInterrupt } from '../exit.ts';
import { addFields, type FieldOptions, NEW_TASK_FIELDS } from '../fields.ts';
import { head } from '../follow/follow.ts';
import { awaitRace } from '../follow/follow-race.ts';
import { awaitOutcome, hasSettled } from '../follow/follow-task.ts';
import { examples } from '../help.ts';
import { stdout } from '../terminal/output.ts';
import { oneLine } from '../terminal/text.ts';
import { Transcript } from '../views/transcript.ts';
import { offerCheck } from './suggest-check.ts';
import { addTask } from './task/create.ts';

export function runCommand(program: Command): void {
  addFields(program.command('run'), NEW_TASK_FIELDS)
    .summary('add a task, start it and follow it')
    .description('Add a task, start it in its own worktree, and follow it until it settles. Ctrl-C stops it.')
    .argument('<prompt>', 'what to do; - reads it from standard input')
    .addHelpText('after', '\nExits 0 for review or done, 1 for failed or stopped, 3 when it waits for a person.')
    .addHelpText(
      'after',
      examples(
        'signalbox run "fix the failing test" --model sonnet',
        'signalbox run "tidy the README" --model cursor-auto --title Docs',
        'signalbox run - --permissions ask --json < plan.md',
      ),
    )
    .action(handle(run));
}

async function run(context: Context, options: FieldOptions, prompt: string): Promise<void> {
  const added = await addTask(context, options, prompt);
  const signal = catchInterrupt();
  const params = { id: added.id };
  const after = await head(context);
  if (!context.json) stdout.line(`${stdout.colors.bold(added.id)}  ${oneLine(added.title)}`);
  if (added.race) return awaitRace(context, await start(context, added), signal);
  await offerCheck(context, added.projectId, added.baseBranch);
  await awaitOutcome(context, await start(context, added), {
    after,
    signal,
    transcript: new Transcript(),
    isOver: (task) => hasSettled(task) || task.status === 'backlog',
    onInterrupt: () => {
      context.note('Stopping the task…');
      return context.persist(() => context.call('POST /tasks/:id/stop', { params }));
    },
  });
}

async function start(context: Context, { id }: Task): Promise<Task> {
  try {
    return await context.persist(() =>
      context.call('POST /tasks/:id/start', { params: { id }, body: { env: context.env } }),
    );
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    const kept = `The task is kept; start it with \`signalbox task start ${id}\`.`;
    throw new Failure({ ...error.info, suggestion: `${error.info.suggestion ?? ''} ${kept}`.trim() }, error.status);
  }
}
