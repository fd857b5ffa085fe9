import type { Command } from 'commander';
import type { ExecutorInfo, ExecutorTest } from '../../contracts/executors.ts';
import { type Context, handle } from '../context.ts';
import { addKindOptions, CHANGE_FIELDS, newExecutorSettings } from '../executor-fields.ts';
import { EXIT } from '../exit.ts';
import { addChangeFields, type FieldOptions, fieldValues, requireChange } from '../fields.ts';
import { examples } from '../help.ts';
import { stdout, table } from '../terminal/output.ts';
import { whileSpinning } from '../terminal/spinner.ts';
import { columns, oneLine } from '../terminal/text.ts';

export function executorCommand(program: Command): void {
  const executor = program
    .command('executor')
    .description('run tasks in a sandbox, on SSH hosts, in containers or on Kubernetes')
    .addHelpText(
      'after',
      examples(
        'signalbox executor add big --ssh build-host --pass-env ANTHROPIC_API_KEY --capacity 8',
        'signalbox executor test big',
        'signalbox run "Fix the flaky test" --executor big',
      ),
    );

  addKindOptions(executor.command('add <name>'))
    .description('add an SSH host, a container image or a cluster')
    .action(handle(add));

  executor
    .command('list')
    .alias('ls')
    .description('list executors')
    .action(handle(async (context) => context.print(await context.call('GET /executors'), executorTable)));

  addChangeFields(executor.command('set <name>'), CHANGE_FIELDS)
    .description("change an executor's settings")
    .action(
      handle(async (context, options: FieldOptions, name: string) => {
        const body = requireChange(fieldValues(CHANGE_FIELDS, options), 'executor set');
        const changed = await context.call('PATCH /executors/:name', { params: { name }, body });
        context.print(changed, () => executorTable([changed]));
      }),
    );

  executor
    .command('test <name>')
    .description('check the connection, Node, git, the agents and their sign-in')
    .action(handle(test));

  executor
    .command('remove <name>')
    .description('remove an executor')
    .option('--force', 'stop its tasks, and bring them here from their last snapshots')
    .action(
      handle(async (context, { force }: { force?: boolean }, name: string) => {
        const result = await context.call('DELETE /executors/:name', { params: { name }, query: { force } });
        context.print(result, () => `Removed ${name}.`);
      }),
    );
}

async function add(context: Context, options: FieldOptions, name: string): Promise<void> {
  const added = await context.call('POST /executors', { body: { name, ...newExecutorSettings(options) } });
  context.print(added, () => `Added ${added.name}. Check it with \`signalbox executor test ${added.name}\`.`);
}

async function test(context: Context, _: unknown, name: string): Promise<void> {
  const testing = context.call('POST /executors/:name/test', { params: { name }, body: { env: context.env } });
  const result = await whileSpinning(`Testing ${name}`, testing);
  context.print(result, describeTest);
  if (!result.ok) process.exitCode = EXIT.failure;
}

function executorTable(executors: ExecutorInfo[]): string {
  const rows = executors.map((executor) => [
    executor.name,
    executor.kind,
    String(executor.capacity ?? 'any'),
    oneLine(executor.address),
    executor.passEnv?.join(', ') ?? '',
  ]);
  return table(['Name', 'Kind', 'Capacity', 'Where', 'Is sent'], rows);
}

function describeTest({ executor, ok, findings }: ExecutorTest): string {
  const { green, red, dim } = stdout.colors;
  const marks = { ok: green('✓'), problem: red('✗'), absent: dim('-') };
  const hasAgent = findings.slice(3).some(({ state }) => state !== 'absent');
  const rows = findings.flatMap(({ subject, state, detail, fix }) => [
    [`${marks[state]} ${oneLine(subject)}`, oneLine(detail)],
    ...(fix && (state === 'problem' || !hasAgent) ? [['', dim(oneLine(fix))]] : []),
  ]);
  return `${columns(rows)}\n\n${executor} is ${ok ? 'ready' : 'not ready'} for tasks.`;
}
