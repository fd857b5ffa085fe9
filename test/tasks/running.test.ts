import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { LIMITS } from '../../src/contracts/limits.ts';
import { createWorld, eventually, isRunning } from '../support/world.ts';

let world;
let project;
beforeAll(async () => {
  world = await createWorld();
  project = await world.project({ 'a.txt': 'a\n' });
});
afterAll(() => world.close());

const callFor = (text) => world.cursor.calls().findLast(({ prompt }) => prompt.includes(text));

test('a task runs in its own worktree, and ends in review with a diff and a record of its run', async () => {
  world.cursor.script('Add b', [{ text: ['Total', ':', ' ', '1', '0', '0', '0'] }, { write: 'b.txt', content: 'b\n' }]);
  const task = await project.run('Add b');

  expect(task).toMatchObject({ status: 'review', check: 'none', baseCommit: project.git('rev-parse', 'main') });
  expect(task.branch).toBe(`signalbox/add-b-${task.id}`);
  expect(task.diff).toEqual({ files: 1, additions: 1, deletions: 0 });
  expect(task.runs).toMatchObject([
    { provider: 'cursor', executor: 'local', status: 'completed', model: { outcome: 'applied', effective: 'auto' } },
  ]);
  expect(readFileSync(join(task.worktree, 'b.txt'), 'utf8')).toBe('b\n');
  expect(project.git('status', '--porcelain')).toBe('');
  expect(await world.text(task.id)).toBe('Total: 1000');

  const events = await world.events(task.id);
  expect(new Set(events.map(({ provider }) => provider))).toEqual(new Set(['cursor']));
  expect(events.filter(({ type }) => type === 'status').map(({ status }) => status)).toEqual([
    'queued',
    'running',
    'review',
  ]);
  expect(events.filter(({ type }) => type.startsWith('tool_')).map(({ type }) => type)).toEqual([
    'tool_use',
    'tool_result',
  ]);
});

test('the real Claude runs from the copied worker, with its usage and cost', async () => {
  world.api.script('Make c', [{ tool: 'Bash', input: { command: 'echo c > c.txt' } }, { text: 'Invalid API key' }]);
  const task = await project.run('Make c', { model: 'sonnet' });
  expect(task).toMatchObject({ status: 'review', provider: 'claude', diff: { files: 1 } });
  expect(task.usage.costUsd).toBeGreaterThan(0);
  expect(task.runs[0].reportedModels[0]).toMatch(/sonnet/);
  expect(task.resumeCommand).toContain('--resume');
});

test.each([
  ['exits 1', { stderr: 'boom', exit: 1 }],
  ['is killed', { kill: 'SIGKILL' }],
  ['exits 0 with no result', { exit: 0 }],
])('an agent that %s has failed, and its files are saved', async (how, step) => {
  world.cursor.script(how, [{ write: 'half.txt', content: 'half\n' }, step]);
  const task = await project.run(how);
  expect(task).toMatchObject({ status: 'failed', error: { provider: 'cursor' }, runs: [{ status: 'failed' }] });
  expect(task.error.suggestion).toBeTruthy();
  expect(project.git('show', `${task.runs[0].snapshot}:half.txt`)).toBe('half');
});

test('an agent that lingers after its result is ended', async () => {
  world.cursor.script('linger', [{ text: 'Done.' }, { linger: true }]);
  expect((await project.run('linger')).status).toBe('review');
  await eventually(() => !isRunning(callFor('linger').pid));
});

test('lines that are not JSON, however long, can be seen, and the run goes on', async () => {
  world.cursor.script('noisy', [{ raw: 'plain \0 words' }, { raw: 'x', repeat: 20_000_000 }, { text: 'Still here.' }]);
  const task = await project.run('noisy');
  expect(task.status).toBe('review');
  const [plain, long] = await world.events(task.id, 'output');
  expect(plain.content).toContain('plain \0 words');
  expect(long.content.trim()).toHaveLength(20_000_000);
  const { events } = await world.call('GET /conversations/:id/events', {
    params: { id: task.id },
    query: { types: 'output', brief: true },
  });
  expect(events[1]).toMatchObject({ truncated: true, content: 'x'.repeat(LIMITS.briefLength) });
});

test('fifty agents that finish at once all settle', async () => {
  world.cursor.script('crowd', [{ text: 'Ready.' }, { gate: 'crowd' }]);
  const tasks = await Promise.all(Array.from({ length: 50 }, (_, index) => project.start(`crowd ${index}`)));
  await eventually(() => world.cursor.calls().filter(({ prompt }) => prompt.includes('crowd')).length === 50);
  world.cursor.release('crowd');
  const query = { ids: tasks.map(({ id }) => id).join(), status: 'review', limit: 0 };
  await expect.poll(async () => (await world.call('GET /tasks', { query })).total).toBe(50);
});

describe('messages', () => {
  test('one sent during a run waits for the turn, on the same session', async () => {
    world.cursor.script('first turn', [{ text: 'One. ' }, { gate: 'first' }]);
    world.cursor.script('second turn', [{ text: 'Two.' }]);
    const { id } = await project.start('first turn');
    await world.cursor.reached('first');
    expect((await world.act(id, 'send', { message: 'second turn' })).queuedMessages).toMatchObject([
      { content: 'second turn' },
    ]);
    world.cursor.release('first');
    expect((await world.settled(id)).runs.map(({ status }) => status)).toEqual(['completed', 'completed']);
    expect(await world.text(id)).toBe('One. Two.');
    expect(callFor('second turn')).toMatchObject({ prompt: 'second turn', history: ['first turn'] });
  });

  test('one that interrupts ends the turn and runs next', async () => {
    world.cursor.script('endless', [{ text: 'Going.' }, { gate: 'endless' }]);
    const { id } = await project.start('endless');
    await world.cursor.reached('endless');
    await world.act(id, 'send', { message: 'change course', interrupt: true });
    const task = await world.settled(id);
    expect([task.status, ...task.runs.map(({ status }) => status)]).toEqual(['review', 'stopped', 'completed']);
  });

  test('a prompt of 1 MB arrives intact, and a larger one is refused by name', async () => {
    const prompt = 'größe\0"\\'.padEnd(LIMITS.promptBytes - 2, 'x');
    await project.run(prompt);
    expect(callFor('größe').prompt === prompt).toBe(true);
    await expect(project.add(`${prompt}x`)).rejects.toMatchObject({ info: { code: 'PROMPT_TOO_LARGE' } });
  });
});

describe('stop', () => {
  test('ends the whole tree, a detached child and a deaf agent too, after a restart', async () => {
    world.cursor.script('spawn a child', [
      { ignoreSigterm: true },
      { detach: true },
      { text: 'Up.' },
      { gate: 'child' },
    ]);
    const { id } = await project.start('spawn a child');
    await world.cursor.reached('child');
    await world.restart();
    const pids = [callFor('spawn a child').pid, world.cursor.children().at(-1)];
    expect(pids.map(isRunning)).toEqual([true, true]);
    expect(await world.act(id, 'stop')).toMatchObject({ status: 'stopped', runs: [{ status: 'stopped' }] });
    expect(pids.map(isRunning)).toEqual([false, false]);
  });

  test('works on an agent that hears a cancel and never ends its turn, which then takes a new message', async () => {
    const agent = await world.acp('stubborn');
    agent.script('never end', [{ text: 'Working.' }, { hang: true }]);
    const { id } = await project.start('never end', { model: 'stubborn' });
    await world.until(id, ({ activity }) => activity);
    await world.restart();
    expect((await world.act(id, 'stop')).status).toBe('stopped');
    expect(isRunning(agent.calls('session/prompt')[0].pid)).toBe(false);
    await world.act(id, 'send', { message: 'something else' });
    expect((await world.settled(id)).status).toBe('review');
  });
});

test('a run outlives the server, with no text lost or repeated and no second agent', async () => {
  world.cursor.script('outlive', [
    { flood: 300 },
    { gate: 'outlive' },
    { flood: 300 },
    { write: 'late.txt', content: 'x' },
  ]);
  const { id } = await project.start('outlive');
  await world.cursor.reached('outlive');
  await world.killServer();
  world.cursor.release('outlive');
  await eventually(() => world.workers().length === 0);
  await world.start();

  expect(await world.settled(id)).toMatchObject({ status: 'review', diff: { files: 1 } });
  const half = Array.from({ length: 300 }, (_, index) => `${index} `).join('');
  expect(await world.text(id)).toBe(half + half);
  expect(world.cursor.calls().filter(({ prompt }) => prompt === 'outlive')).toHaveLength(1);
});

test('when the worker dies, the run is interrupted, its agent is ended, and a retry carries on', async () => {
  world.cursor.script(
    'survive',
    [{ write: 'kept.txt', content: 'kept' }, { gate: 'survive' }],
    [{ text: 'Carried on.' }],
  );
  const { id } = await project.start('survive');
  await world.until(id, ({ activity }) => activity);
  await world.cursor.reached('survive');
  await world.killWorker();
  const task = await world.settled(id);
  expect(task).toMatchObject({
    status: 'failed',
    error: { code: 'RUN_INTERRUPTED' },
    runs: [{ status: 'interrupted' }],
    diff: { files: 1 },
  });
  expect(isRunning(callFor('survive').pid)).toBe(false);

  await world.act(id, 'retry');
  expect((await world.settled(id)).status).toBe('review');
  expect(callFor('survive').history).toEqual(['survive']);
  expect(existsSync(join(task.worktree, 'kept.txt'))).toBe(true);
});

test('a silent agent is flagged, then timed out', async () => {
  await world.call('PATCH /settings', { body: { silenceWarningSeconds: 0.2, silenceTimeoutSeconds: 0.6 } });
  world.cursor.script('say nothing', [{ hang: true }]);
  const task = await project.run('say nothing');
  await world.call('PATCH /settings', { body: { silenceWarningSeconds: null, silenceTimeoutSeconds: null } });
  expect(task).toMatchObject({ status: 'failed', error: { code: 'CURSOR_TIMEOUT' }, warnings: [] });
  expect(await world.events(task.id, 'warning')).toContainEqual(expect.objectContaining({ kind: 'silent' }));
});

test("each project's jobs get the environment last sent for it, and never our token", async () => {
  const other = await world.project();
  await project.run('env one', { env: { ...world.env, ONLY_HERE: 'yes', GIT_DIR: '/nowhere' } });
  await other.run('env two');
  expect(callFor('env one').env).toMatchObject({ ONLY_HERE: 'yes' });
  expect(callFor('env one').env.GIT_DIR).toBeUndefined();
  expect(callFor('env two').env.ONLY_HERE).toBeUndefined();
  expect(JSON.stringify(world.cursor.calls())).not.toContain(world.server().token);
});
