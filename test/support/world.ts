/**
 * The built product in a scratch home, with an environment built from nothing.
 *
 *   const world = await createWorld();                 // afterAll(() => world.close())
 *   const project = await world.project({ 'a.txt': 'a\n' });
 *   world.cursor.script('fix it', [{ write: 'a.txt', content: 'b\n' }]);
 *   const task = await project.run('fix it');          // on Cursor's stand-in, unless `model` or `profile` is given
 *
 * root, home, env       the scratch folder, SIGNALBOX_HOME, and the environment of every process
 * api, cursor           the scripted model API for the real Claude Code (model-api.ts), and Cursor's stand-in (cursor/)
 * acp(name, options)    registers a scripted ACP agent (acp/), and returns it
 * repository(files, name)   a real repository: { path, git(...args), commit(files, message) }
 * project(files, name)  the same, added as a project: also { id, add(prompt, options), start(...), run(...) }
 * call(route, options)  the typed client; client is the Client itself, and server() is server.json
 * act(id, verb, body)   POST /tasks/:id/VERB.  task(id), events(id), text(id) read a task, its log and its reply
 * until(id, condition)  waits for a task or a chat.  settled(id) waits until nothing happens without a person
 * cli(args, { cwd, input, env })   the built command: { code, stdout, stderr, json }. spawnCli gives the process too
 * start(), killServer(), restart(), killWorker(), workers()
 *
 * Options: `start: false` leaves starting the server to the CLI, `cursor` configures the stand-in or with `false` leaves
 * it out, and `env` adds variables.
 */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { Client } from '../../src/client/client.ts';
import { isSettled } from '../../src/contracts/task-status.ts';
import { readServerFile } from '../../src/platform/home.ts';
import { identify } from '../../src/platform/process-table.ts';
import { liveOwner, workerFolder } from '../../src/worker/folder.ts';
import { createAcpAgent } from './acp/index.ts';
import { installCursor } from './cursor/index.ts';
import { startModelApi } from './model-api.ts';
import { createRepository, scratchEnvironment, scratchFolder } from './scratch.ts';

export const CLI = fileURLToPath(new URL('../../dist/cli/signalbox.mjs', import.meta.url));
const HANG_MS = 90_000;

/** Resolves with the first truthy value. */
export async function eventually(read, describe = () => String(read)) {
  const started = Date.now();
  for (let pause = 10; Date.now() - started < HANG_MS; pause = Math.min(pause * 1.5, 150)) {
    const value = await read();
    if (value) return value;
    await sleep(pause);
  }
  throw new Error(`Still waiting for ${describe()}`);
}

export const isRunning = (pid) => identify(pid) !== undefined;

export async function endProcess(pid, signal = 'SIGKILL') {
  if (isRunning(pid)) process.kill(pid, signal);
  await eventually(() => !isRunning(pid));
}

export async function createWorld(options = {}) {
  const root = scratchFolder();
  const home = join(root, 'data');
  const api = await startModelApi();
  const env = scratchEnvironment(root, { ...api.env, SIGNALBOX_HOME: home, BROWSER: 'true', ...options.env });
  const cursor = options.cursor === false ? undefined : installCursor(join(root, 'bin'), options.cursor);
  const client = new Client({ url: '' });
  const server = () => readServerFile(home);
  let repositories = 0;
  let port = 0;

  function spawnCli(args, { cwd = root, input, env: extra, bin = CLI } = {}) {
    const child = spawn(process.execPath, [bin, ...args], { cwd, env: { ...env, ...extra } });
    const output = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr']) {
      child[name].setEncoding('utf8').on('data', (text) => {
        output[name] += text;
      });
    }
    child.stdin.on('error', () => {}).end(input);
    const done = once(child, 'close').then(([code]) => ({
      code,
      ...output,
      get json() {
        return JSON.parse(output.stdout);
      },
    }));
    return { child, output, done };
  }

  function call(route, callOptions?) {
    client.connection = server() ?? client.connection;
    return client.call(route, callOptions);
  }

  const world = {
    root,
    home,
    env,
    api,
    cursor,
    client,
    server,
    call,
    spawnCli,
    cli: (args, cliOptions?) => spawnCli(args, cliOptions).done,
    act: (id, verb, body?) => call(`POST /tasks/:id/${verb}`, { params: { id }, body }),
    task: (id) => call('GET /tasks/:id', { params: { id } }),
    settled: (id) => world.until(id, (found) => found.status === 'idle' || isSettled(found)),

    async start(cliOptions?) {
      const { child, output } = spawnCli(['serve', '--port', String(port), '--no-open'], cliOptions);
      await eventually(() => server()?.pid === child.pid || child.exitCode !== null);
      if (child.exitCode !== null) throw new Error(`The server did not start: ${output.stderr}`);
      client.connection = server();
      port = Number(new URL(server().url).port);
    },
    killServer: () => endProcess(server().pid),
    async restart() {
      await world.killServer();
      await world.start();
    },
    workers() {
      const folder = join(home, 'workers');
      return (existsSync(folder) ? readdirSync(folder) : []).flatMap(
        (version) => liveOwner(workerFolder(home, version))?.pid ?? [],
      );
    },
    killWorker: () => Promise.all(world.workers().map((pid) => endProcess(pid))),

    async until(id, condition) {
      let last: unknown;
      const read = async () => {
        const [task] = (await call('GET /tasks', { query: { ids: id } })).tasks;
        last = task ?? (await call('GET /chats/:id', { params: { id } }));
        return condition(last) && last;
      };
      const found = await eventually(read, () => `${condition}, with ${JSON.stringify(last)}`);
      return 'baseBranch' in found ? world.task(id) : found;
    },
    async events(id, type?) {
      client.connection = server() ?? client.connection;
      const lines = await (await client.open('GET /conversations/:id/log', { params: { id } })).text();
      return lines
        .split('\n')
        .flatMap((line) => (line ? [JSON.parse(line)] : []))
        .filter((event) => !type || event.type === type);
    },
    text: async (id) => (await world.events(id, 'stream')).map(({ content }) => content).join(''),

    async acp(name, agentOptions?) {
      const agent = createAcpAgent(join(root, `agent-${name}`), agentOptions);
      await call('POST /providers', { body: { name, command: agent.command } });
      return agent;
    },
    repository: (files?, name = `project-${++repositories}`) => createRepository(join(root, name), env, files),
    async project(files?, name?) {
      const repository = world.repository(files, name);
      const { id } = await call('POST /projects', { body: { path: repository.path } });
      const add = (prompt, fields = {}) => {
        const model = fields.profile || 'model' in fields ? {} : { model: 'cursor' };
        return call('POST /tasks', { body: { projectId: id, prompt, ...model, ...fields } });
      };
      const start = async (prompt, fields?) => world.act((await add(prompt, fields)).id, 'start');
      return {
        ...repository,
        id,
        add,
        start,
        run: async (prompt, fields?) => world.settled((await start(prompt, fields)).id),
      };
    },

    async close() {
      if (server()) await world.killServer();
      await Promise.all(world.workers().map((pid) => endProcess(pid, 'SIGTERM')));
      await api.close();
      rmSync(root, { recursive: true, force: true, maxRetries: 5 });
    },
  };
  if (options.start !== false) await world.start();
  return world;
}
