import type { Command } from 'commander';
import type { SessionList } from '../../contracts/adoption.ts';
import { formatAgo } from '../../contracts/figures.ts';
import { type Context, handle } from '../context.ts';
import { addFields, CHOICE_FIELDS, type FieldOptions, fieldValues, TASK_FIELDS } from '../fields.ts';
import { examples } from '../help.ts';
import { table } from '../terminal/output.ts';
import { whileSpinning } from '../terminal/spinner.ts';
import { oneLine } from '../terminal/text.ts';
import { headline } from '../views/task.ts';

const FIELDS = [
  ...CHOICE_FIELDS,
  ...TASK_FIELDS.filter(({ flags }) => /^--(title|executor|base|budget|label) /.test(flags)),
];

export function adoptCommand(program: Command): void {
  const command = program
    .command('adopt')
    .summary('make a task of a session that you began in a terminal')
    .description(
      "Make a task of this folder's latest terminal session, with a copy of the uncommitted edits. Your checkout and the session stay as they are.",
    )
    .argument('[session]', 'its id, or the start of it')
    .option('--list', 'only list the sessions')
    .option('--provider <name>', "look only at this agent's sessions");
  addFields(command, FIELDS)
    .addHelpText(
      'after',
      examples('signalbox adopt', 'signalbox task send ID "now add the tests"', 'signalbox task attach ID'),
    )
    .action(handle(adopt));
}

async function adopt(
  context: Context,
  options: FieldOptions & { list?: boolean; provider?: string },
  session?: string,
): Promise<void> {
  const params = { id: (await context.project()).id };
  const query = { cwd: context.projectFolder, provider: options.provider };
  if (options.list) {
    const list = await whileSpinning('Looking', context.call('GET /projects/:id/sessions', { params, query }));
    for (const { message } of list.problems) context.note(oneLine(message));
    return context.print(list, describe);
  }
  const body = { ...fieldValues(FIELDS, options), ...query, session, env: context.env };
  const task = await whileSpinning('Adopting', context.call('POST /projects/:id/adopt', { params, body }));
  context.print(task, headline);
  if (context.json) return;
  context.note(`Go on with \`signalbox task start ${task.id}\`, or \`signalbox task send ${task.id} MESSAGE\`.`);
  if (task.diff?.files) context.note('Your checkout keeps its edits. Stash or discard them before you merge the task.');
}

function describe({ sessions }: SessionList): string {
  if (sessions.length === 0) return 'No agent has a session that was begun in this folder.';
  const rows = sessions.map(({ id, provider, updatedAt, taskId, title }) => [
    oneLine(id),
    provider,
    updatedAt ? formatAgo(updatedAt) : '',
    taskId ?? '',
    oneLine(title),
  ]);
  return table(['Session', 'Agent', 'Used', 'Task', 'Title'], rows);
}
