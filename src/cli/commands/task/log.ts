import type { Command } from 'commander';
import type { Event } from '../../../contracts/events.ts';
import type { Task } from '../../../contracts/tasks.ts';
import { type Context, handle } from '../../context.ts';
import { catchInterrupt, EXIT } from '../../exit.ts';
import { follow, head, readLog } from '../../follow/follow.ts';
import { awaitOutcome, followTask, hasSettled, noteStillGoing, readTask } from '../../follow/follow-task.ts';
import { examples } from '../../help.ts';
import { stdout } from '../../terminal/output.ts';
import { taskSummary } from '../../views/task.ts';
import { Transcript } from '../../views/transcript.ts';

export function logCommands(task: Command): void {
  task
    .command('log <id>')
    .description("print a task's whole conversation; with --json, one event a line")
    .option('-f, --follow', 'go on until the task settles; Ctrl-C leaves it running')
    .addHelpText('after', examples('signalbox task log ID --follow'))
    .action(handle(log));

  task
    .command('wait <id>')
    .description('wait until a task settles, and print it')
    .addHelpText('after', '\nExits 0 for review or done, 1 for failed or stopped, 3 when it waits for a person.')
    .action(
      handle(async (context, _, id: string) => {
        const after = await head(context);
        await awaitOutcome(context, await readTask(context, id), { after, signal: catchInterrupt() });
      }),
    );
}

async function log(context: Context, options: { follow?: boolean }, prefix: string): Promise<void> {
  const task = await readTask(context, prefix);
  const { id } = task;
  const transcript = new Transcript({ whole: true });
  transcript.root = task.worktree;
  const onEvent = (event: Event) => (context.json ? stdout.json(event, false) : transcript.add(event));
  const after = await readLog(context, id, 0, onEvent);
  if (!options.follow) {
    if (!context.json && !stdout.used) context.note('The log is empty.');
    return stdout.endLine();
  }

  const signal = catchInterrupt();
  const read = () => readTask(context, id);
  const ended = context.json
    ? await follow<Task>(context, { kind: 'task', id, after, signal, onEvent, read, isOver: hasSettled })
    : await followTask(context, await read(), { after, signal, transcript });
  if (signal.aborted) {
    noteStillGoing(context, ended);
    process.exitCode = EXIT.interrupted;
  } else if (!context.json) {
    stdout.line(`\n${taskSummary(ended, transcript.shown)}`);
  }
}
