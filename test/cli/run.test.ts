import { execFileSync, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, rmSync } from 'node:fs';
import { spawn as spawnInTerminal } from '@lydell/node-pty';
import { afterAll, expect, test } from 'vitest';
import { LIMITS } from '../../src/contracts/limits.ts';
import { gate } from '../support/model-api.ts';
import { CLI, createWorld, eventually } from '../support/world.ts';

const FILES = {
  'sum.js': 'exports.sum = (a, b) => a - b;\n',
  'test.js': "require('node:assert').equal(require('./sum.js').sum(2, 3), 5);\nconsole.log('sum works');\n",
};

const world = await createWorld();
const project = await world.project(FILES);
const cli = (args, options?) => world.cli(args, { cwd: project.path, ...options });
const spawnCli = (args, options?) => world.spawnCli(args, { cwd: project.path, ...options });
const shown = ({ output }, text) => eventually(() => output.stdout.includes(text));
const idIn = ({ stdout }) => stdout.split(' ')[0];

afterAll(() => world.close());

test('Claude and Cursor fix a failing test side by side, and git applies the diff', async () => {
  const held = gate();
  world.api.script('fix the failing test', [
    { tool: 'Read', input: { file_path: 'sum.js' } },
    { tool: 'Edit', input: { file_path: 'sum.js', old_string: 'a - b', new_string: 'a + b' } },
    { tool: 'Bash', input: { command: 'node test.js' }, hold: held },
    { text: 'The sign was wrong.' },
  ]);
  world.cursor.script('fix the failing test', [
    { read: 'sum.js' },
    { edit: 'sum.js', from: 'a - b', to: 'b + a' },
    { gate: 'both' },
    { shell: 'node test.js' },
    { text: ['Total', ':', ' ', '1', '0', '0', '0'] },
  ]);
  const runs = Promise.all([
    cli(['run', 'fix the failing test', '--model', 'sonnet', '--json']),
    cli(['run', 'fix the failing test', '--model', 'cursor-auto']),
  ]);
  await Promise.all([held.reached, world.cursor.reached('both')]);
  held.release();
  world.cursor.release('both');
  const [claude, cursor] = await runs;

  expect([claude.code, cursor.code]).toEqual([0, 0]);
  expect(claude.json).toMatchObject({ status: 'review', diff: { files: 1 } });
  expect(cursor.stdout).toContain('• Read sum.js\n• Edit sum.js\n• Bash node test.js\nTotal: 1000\n');
  expect(cursor.stdout.match(/Total/g)).toHaveLength(1);
  expect(cursor.stdout).toMatch(/Model +cursor: auto.*\n +Time .*\n +Cost +not reported.*\n +Changes +1 file changed/);
  expect(cursor.stdout).toContain(`signalbox task diff ${idIn(cursor)}`);

  for (const [provider, id] of Object.entries({ claude: claude.json.id, cursor: idIn(cursor) })) {
    const log = (await cli(['task', 'log', id, '--json'])).stdout.trimEnd().split('\n');
    const events = log.map((line) => JSON.parse(line));
    expect(new Set(events.filter(({ runId }) => runId).map((event) => event.provider))).toEqual(new Set([provider]));
    expect(events.flatMap(({ tool }) => tool?.name ?? [])).toEqual(['Read', 'Edit', 'Bash']);
    expect(events.findLast(({ type }) => type === 'tool_result').content).toContain('sum works');
  }

  const copy = world.repository(FILES);
  const inCopy = { cwd: copy.path, env: world.env };
  expect(spawnSync('node', ['test.js'], inCopy).status).toBe(1);
  execFileSync('git', ['apply'], { ...inCopy, input: (await cli(['task', 'diff', claude.json.id])).stdout });
  expect(spawnSync('node', ['test.js'], inCopy).status).toBe(0);
  expect(project.git('status', '--porcelain')).toBe('');
});

test('run, wait and log --follow start a killed server again, and lose nothing', async () => {
  world.cursor.script('count', [
    { text: ['one ', 'two '] },
    { gate: 'killed' },
    { text: ['three ', 'four'] },
    { write: 'count.txt', content: '4\n' },
  ]);
  const run = spawnCli(['run', 'count', '--model', 'cursor']);
  await shown(run, 'one two');
  const id = idIn(run.output);
  const wait = spawnCli(['task', 'wait', id, '--json']);
  const log = spawnCli(['task', 'log', id, '--follow', '--json']);
  await shown(log, 'two');
  const { pid } = world.server();
  await world.killServer();
  world.cursor.release('killed');

  const [ran, waited, logged] = await Promise.all([run.done, wait.done, log.done]);
  expect([ran.code, waited.code, logged.code]).toEqual([0, 0, 0]);
  expect(world.server().pid).not.toBe(pid);
  expect(ran.stdout.match(/one|two|three|four/g)).toEqual(['one', 'two', 'three', 'four']);
  expect(waited.json).toMatchObject({ status: 'review', diff: { files: 1 }, runs: [{ status: 'completed' }] });
  const seqs = logged.stdout.match(/.+/g).map((line) => JSON.parse(line).seq);
  expect(seqs).toEqual((await world.events(id)).map(({ seq }) => seq));
  expect(world.cursor.calls().filter(({ prompt }) => prompt.endsWith('count'))).toHaveLength(1);
});

test('a signed-out run exits 1 with its fix, and retry takes a newly exported key', async () => {
  world.cursor.configure({ signedIn: false });
  const failed = await cli(['run', 'greet', '--model', 'cursor']);
  expect(failed.code).toBe(1);
  expect(failed.stdout.match(/CURSOR_NOT_AUTHENTICATED/g)).toHaveLength(1);
  expect(failed.stdout).toContain('cursor-agent login');

  const retried = await cli(['task', 'retry', idIn(failed)], { env: { CURSOR_API_KEY: 'dummy' } });
  expect(retried.code).toBe(0);
  expect((await world.settled(idIn(failed))).status).toBe('review');
  world.cursor.configure({ signedIn: true });
});

test('Ctrl-C leaves a followed task running, and stops the task of run', async () => {
  world.cursor.script('linger', [{ text: 'Lingering.' }, { hang: true }]);
  const run = spawnCli(['run', 'linger', '--model', 'cursor']);
  await shown(run, 'Lingering.');
  const id = idIn(run.output);
  const log = spawnCli(['task', 'log', id, '--follow']);
  await shown(log, 'Lingering.');

  log.child.kill('SIGINT');
  expect(await log.done).toMatchObject({ code: 130, stderr: expect.stringContaining('still running') });
  expect((await world.task(id)).status).toBe('running');
  run.child.kill('SIGINT');
  expect((await run.done).code).toBe(130);
  expect((await world.task(id)).status).toBe('stopped');
});

test('a piped run says what holds it', async () => {
  const first = await project.add('not yet');
  const run = spawnCli(['run', 'afterwards', '--model', 'cursor', '--after', first.id]);
  await eventually(() => run.output.stderr.includes(`Waits for ${first.id}`));
  run.child.kill('SIGINT');
  expect((await run.done).code).toBe(130);
});

test('a permission request exits 3, and approve lets the task go on', async () => {
  const agent = await world.acp('asker');
  agent.script('write', [{ write: 'asked.txt', content: 'yes\n', ask: true }]);
  const asked = await cli(['run', 'write', '--model', 'asker', '--permissions', 'ask']);
  expect(asked.code).toBe(3);
  expect(asked.stdout).toContain(`signalbox task approve ${idIn(asked)}`);
  expect((await cli(['task', 'approve', idIn(asked)])).code).toBe(0);
  const waited = await cli(['task', 'wait', idIn(asked), '--json']);
  expect([waited.code, waited.json.diff.files]).toEqual([0, 1]);
});

test('on a terminal, requests are settled in place, and NO_COLOR is kept', async () => {
  const agent = await world.acp('careful');
  agent.script(
    'write',
    ['denied.txt', 'allowed.txt'].map((write) => ({ write, content: 'x\n', ask: true })),
  );
  const args = [CLI, 'run', 'write', '--model', 'careful', '--permissions', 'ask'];
  const terminal = spawnInTerminal(process.execPath, args, { cwd: project.path, env: { ...world.env, NO_COLOR: '1' } });
  let screen = '';
  terminal.onData((text) => {
    screen += text;
  });
  const exited = new Promise((resolve) => terminal.onExit(resolve));
  await eventually(() => /Allow Write\? denied.txt.*\[y\]es/s.test(screen));
  terminal.write('n\r');
  await eventually(() => /Allow Write\? allowed.txt.*\[y\]es/s.test(screen));
  terminal.write('y\r');

  expect(await exited).toMatchObject({ exitCode: 0 });
  const { files } = await world.call('GET /tasks/:id/diff', { params: { id: idIn({ stdout: screen }) } });
  expect(files.map(({ path }) => path)).toEqual(['allowed.txt']);
  expect(screen).not.toMatch(/\[\d+m/);
});

test('escape codes from an agent or a title never reach the output', async () => {
  const noisy = 'a\u001b[2J\u001b]0;title\u0007b\u009b\r\u0008c';
  world.cursor.script('noise', [{ text: noisy }, { shell: `true '${noisy}'` }]);
  const { stdout, stderr } = await cli(['run', 'noise', '--model', 'cursor', '--title', noisy]);
  expect(stdout).toContain('\nabc\n');
  expect(stdout + stderr).not.toMatch(/[^\P{Cc}\n]/u);
});

test('a prompt of 1 MB arrives and prints whole, a larger one is refused, and a closed pipe is quiet', async () => {
  const prompt = 'é'.repeat(LIMITS.promptBytes / 2);
  const [added, refused] = await Promise.all([
    cli(['task', 'add', '-', '--json'], { input: `\ufeff${prompt}` }),
    cli(['task', 'add', '-', '--json'], { input: `${prompt}!` }),
  ]);
  expect(added.json.prompt === prompt).toBe(true);
  expect([refused.code, refused.json.error.code]).toEqual([1, 'PROMPT_TOO_LARGE']);

  const show = spawnCli(['task', 'show', added.json.id]);
  await once(show.child.stdout, 'data');
  show.child.stdout.destroy();
  expect(await show.done).toMatchObject({ code: 0, stderr: '' });
});

test('a piped chat prints only the reply, goes on with another provider, and becomes a task', async () => {
  world.cursor.script('what is this', [{ read: 'sum.js' }, { text: 'A sum.' }]);
  const first = await cli(['chat', '--model', 'cursor'], { input: 'what is this' });
  expect(first).toMatchObject({ code: 0, stdout: 'A sum.\n', stderr: expect.stringContaining('Read sum.js') });

  const agent = await world.acp('second');
  const choice = ['--model', 'second', '--permissions', 'ask'];
  const { json: chat } = await cli(['chat', '--continue', ...choice, '--json', 'are you sure']);
  expect(chat).toMatchObject({ reply: 'Done.', runs: [{ provider: 'cursor' }, { provider: 'second' }] });
  expect(agent.prompts()[0]).toContain('A sum.');

  const { json: task } = await cli(['chat', 'task', chat.id, 'fix it', '--title', 'From the chat', '--json']);
  expect(task).toMatchObject({ status: 'backlog', title: 'From the chat' });
});

test('the path of a worktree that was deleted by hand has its files again', async () => {
  world.cursor.script('keep it', [{ write: 'kept.txt', content: 'k\n' }]);
  const { id, worktree } = await project.run('keep it');
  rmSync(worktree, { recursive: true });
  expect(readdirSync((await cli(['task', 'path', id, '--json'])).json)).toContain('kept.txt');
});

test('shutdown counts only live runs, and a run that follows one says that the server has gone', async () => {
  const agent = await world.acp('slow');
  agent.script('work', [{ text: 'Working.' }, { gate: 'never' }]);
  const paused = await project.start('work', { model: 'slow', budget: { minutes: 0.001 } });
  await world.until(paused.id, ({ waitingFor }) => waitingFor === 'budget');
  const following = spawnCli(['run', 'work', '--model', 'slow']);
  await shown(following, 'Working.');
  expect((await cli(['shutdown', '--json'])).json.stillRunning).toBe(1);
  expect(await following.done).toMatchObject({ code: 1, stderr: expect.stringContaining('was shut down') });
});
