import type { Command } from 'commander';
import { type Context, handle } from '../context.ts';
import { catchInterrupt } from '../exit.ts';
import { addFields, type FieldOptions, fieldValues, TASK_FIELDS } from '../fields.ts';
import { head } from '../follow/follow.ts';
import { awaitOutcome, followTask } from '../follow/follow-task.ts';
import { examples } from '../help.ts';
import { textOrStdin } from '../input.ts';
import { taskTable } from '../views/task.ts';

const FIELDS = TASK_FIELDS.filter(({ flags }) => !/^--(plan|workflow|branch)\b/.test(flags));

export function breakdownCommand(program: Command): void {
  addFields(program.command('breakdown'), FIELDS)
    .summary('have an agent turn a goal into tasks')
    .description(
      'Have an agent read the code and propose tasks, with their dependencies. Change them with `task plan ID --edit`, and add them to the backlog with `task approve ID`.',
    )
    .argument('<goal>', 'what is to be reached; - reads it from standard input')
    .option('--accept', 'add the tasks as proposed, and print them')
    .addHelpText('after', '\nExits 3 while the breakdown waits for you.')
    .addHelpText('after', examples('signalbox breakdown "move the API to GraphQL" --profile deep'))
    .action(handle(breakdown));
}

async function breakdown(context: Context, options: FieldOptions, goal: string): Promise<void> {
  const prompt = await textOrStdin(goal, 'goal');
  const { id: projectId } = await context.project();
  const following = { after: await head(context), signal: catchInterrupt() };
  const body = { ...fieldValues(FIELDS, options), projectId, prompt, env: context.env };
  const task = await followTask(context, await context.call('POST /breakdowns', { body }), following);
  const params = { id: task.id };
  if (options.accept && task.workflow?.gate === 'step' && !following.signal.aborted)
    return context.print(await context.call('POST /tasks/:id/breakdown/accept', { params, body: {} }), taskTable);
  const onInterrupt = () => context.persist(() => context.call('POST /tasks/:id/stop', { params }));
  await awaitOutcome(context, task, { ...following, onInterrupt });
}
