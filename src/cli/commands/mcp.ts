import type { Command } from 'commander';
import type { Client, Connection } from '../../client/client.ts';
import { errors } from '../../contracts/catalog/errors.ts';
import { TASK_CREDENTIAL_VARIABLE, TASK_URL_VARIABLE } from '../../contracts/task-access.ts';
import { findServer } from '../connect.ts';
import { type Context, handle } from '../context.ts';
import { examples } from '../help.ts';
import { textOrStdin } from '../input.ts';
import { localClient } from '../local-client.ts';
import { facts } from '../terminal/output.ts';
import { clean, oneLine } from '../terminal/text.ts';

export function mcpCommands(program: Command): void {
  program
    .command('mcp')
    .summary('serve the board to an editor or an agent, over MCP')
    .description(
      'An MCP server on standard input and output: read the review queue, list, create, start and read tasks, and send messages. Inside a task, it can only read that task and propose others.',
    )
    .addHelpText('after', examples('claude mcp add signalbox -- signalbox mcp', 'signalbox mcp --project ~/code/shop'))
    .action(handle(serveMcp));

  const agent = program
    .command('agent')
    .description('for an agent inside a task: read it, or propose a follow-up')
    .helpCommand(false)
    .addHelpText('after', examples('signalbox agent propose "Remove the unused retry helper" --after-this-task'));
  agent.command('task').description('show the task that this agent works on').action(handle(showOwnTask));
  agent
    .command('propose <prompt>')
    .description('propose a task; it waits in the backlog for a person (- reads standard input)')
    .option('--title <text>', 'default: taken from the prompt')
    .option('--after-this-task', "it needs this task's changes")
    .action(handle(propose));
}

function taskConnection({ env }: Context): Required<Connection> | undefined {
  const { [TASK_URL_VARIABLE]: url, [TASK_CREDENTIAL_VARIABLE]: token } = env;
  return url && token ? { url, token } : undefined;
}

function taskClient(context: Context): Client {
  const connection = taskConnection(context);
  if (connection) return localClient(connection);
  throw errors.notInATask();
}

async function serveMcp(context: Context): Promise<void> {
  const { serveBoard, serveTask } = await import('../../mcp/stdio.ts');
  const inTask = taskConnection(context);
  if (inTask) return serveTask(inTask);
  await serveBoard({
    env: context.env,
    projectId: async (path) => (await context.project(path)).id,
    // An editor keeps this process for days, and the server may have gone or moved meanwhile.
    async connect() {
      const [client, server] = await Promise.all([context.client(), findServer(context.home)]);
      if (server) client.connection = server;
      else await context.reconnect();
      return client;
    },
  });
}

async function showOwnTask(context: Context): Promise<void> {
  context.print(await taskClient(context).call('GET /agent/task'), (task) => {
    const proposals = task.proposals.map(({ id, title }) => `${id} ${oneLine(title)}`).join('; ');
    const details = facts({ Base: oneLine(task.baseBranch), Check: task.check, Proposed: proposals });
    return `${task.id}  ${oneLine(task.title)}\n${details}\n\n${clean(task.prompt).trimEnd()}`;
  });
}

async function propose(context: Context, options: { title?: string; afterThisTask?: boolean }, argument: string) {
  const client = taskClient(context);
  const body = { prompt: await textOrStdin(argument), title: options.title, afterThisTask: options.afterThisTask };
  context.print(
    await client.call('POST /agent/proposals', { body }),
    ({ id, title }) => `Proposed ${id}: ${oneLine(title)}. It waits in the backlog for a person.`,
  );
}
