import { resolve } from 'node:path';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { executorAddress } from '../../contracts/executor-address.ts';
import type { ExecutorInfo, ExecutorTest, NewExecutor } from '../../contracts/executors.ts';
import { type Context, handle } from '../context.ts';
import { EXIT } from '../exit.ts';
import {
  addChangeFields,
  addFields,
  commaList,
  type FieldOptions,
  field,
  fieldValues,
  integer,
  repeated,
  requireChange,
} from '../fields.ts';
import { examples, usageError } from '../help.ts';
import { stdout, table } from '../terminal/output.ts';
import { whileSpinning } from '../terminal/spinner.ts';
import { columns, oneLine } from '../terminal/text.ts';

function selector(text: string, previous: Record<string, string> = {}): Record<string, string> {
  const [, label, value = ''] = /^([^=]+)=(.*)$/.exec(text) ?? [];
  if (!label) throw new InvalidArgumentError('Use LABEL=VALUE.');
  return { ...previous, [label]: value };
}

const unset = null;
const EVERYWHERE = [
  field('--capacity <n>', 'how many tasks may run there at once', { parse: integer, unset }),
  field('--pass-env <names>', 'variables and stored keys to send there, comma-separated', { parse: commaList, unset }),
];
const OF_KIND = {
  ssh: [
    field('--ssh-config <file>', 'ssh: read this, not ~/.ssh/config', { parse: (path) => resolve(path), unset }),
    field('--node <path>', 'ssh: Node on the host, if it is not on PATH there', { unset }),
    field('--folder <path>', 'ssh: where worktrees go (default: ~/.signalbox-worker)', { unset }),
  ],
  container: [
    field('--engine <program>', 'container: default, the first installed', { choices: ['docker', 'podman'], unset }),
    field('--run-arg <argument>', 'container: an argument for `run`; repeatable', {
      name: 'runArgs',
      parse: repeated,
      unset,
    }),
  ],
  kubernetes: [
    field('--context <name>', 'kubernetes: default, the current one', { unset }),
    field('--namespace <name>', "kubernetes: default, the context's", { unset }),
    field('--cpu <quantity>', "kubernetes: each pod's request", { unset }),
    field('--memory <quantity>', "kubernetes: each pod's request and limit", { unset }),
    field('--node-selector <label=value>', 'kubernetes: repeatable', { parse: selector, unset }),
    field('--secret <name>', 'kubernetes: a Secret, as variables; repeatable', {
      name: 'secrets',
      parse: repeated,
      unset,
    }),
    field('--pull-secret <name>', 'kubernetes: for the image; repeatable', {
      name: 'pullSecrets',
      parse: repeated,
      unset,
    }),
  ],
};
const KINDS = ['ssh', 'container', 'kubernetes'] as const;
const FIELDS = [...EVERYWHERE, ...Object.values(OF_KIND).flat()];
const CHANGE_FIELDS = [
  field('--host <host>', 'ssh: another host'),
  field('--image <image>', 'another image'),
  ...FIELDS,
];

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

  const adding = executor
    .command('add <name>')
    .description('add an SSH host, a container image or a cluster')
    .option('--ssh <host>', 'a host, as you would give it to ssh')
    .option('--container <image>', 'one Docker or Podman container for each task')
    .option('--kubernetes <image>', 'one pod for each task');
  addFields(adding, FIELDS).action(handle(add));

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
  const [kind, another] = KINDS.filter((given) => options[given] !== undefined);
  if (!kind || another) throw usageError('Give one of --ssh HOST, --container IMAGE and --kubernetes IMAGE.');
  const fields = [...EVERYWHERE, ...OF_KIND[kind]];
  const foreign = FIELDS.filter((other) => !fields.includes(other))
    .map(({ flags }) => new Option(flags))
    .find((option) => options[option.attributeName()] !== undefined);
  if (foreign) throw usageError(`${foreign.long} does not go with --${kind}.`);
  const body = { name, kind, [kind === 'ssh' ? 'host' : 'image']: options[kind], ...fieldValues(fields, options) };
  const added = await context.call('POST /executors', { body: body as NewExecutor });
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
    oneLine(executorAddress(executor)),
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
