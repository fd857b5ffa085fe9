import { afterAll, beforeAll, expect, test } from 'vitest';
import { OutputExcerpt } from '../../src/platform/text.ts';
import { writeFiles } from '../support/scratch.ts';
import { createWorld } from '../support/world.ts';
import { read, shellTasks } from './support.ts';

let world;
let tasks;
beforeAll(async () => {
  world = await createWorld();
  tasks = shellTasks(world);
});
afterAll(() => world.close());

const CHECK = { 'check.sh': 'echo checking; ! grep -r BROKEN *.txt', 'a.txt': 'a\n' };

test('a failed check goes back to the agent with its output, and the task stays running until it passes', async () => {
  const project = await world.project({ ...CHECK, 'signalbox.yaml': 'check: sh check.sh\n' });
  world.cursor.script('BROKEN once', [{ write: 'a.txt', content: 'fixed\n' }]);
  const task = await tasks.work(project, 'echo BROKEN once > a.txt');
  expect(task).toMatchObject({ status: 'review', check: 'passed', runs: [{}, {}] });
  expect((await world.events(task.id, 'status')).map(({ status }) => status)).toEqual(['queued', 'running', 'review']);
  expect((await world.events(task.id, 'check_ended')).map(({ outcome }) => outcome)).toEqual(['failed', 'passed']);
  expect((await world.events(task.id, 'output'))[0]).toMatchObject({
    source: 'check',
    content: expect.stringContaining('checking'),
  });

  await tasks.more(task.id, 'true');
  expect(await world.events(task.id, 'check_started')).toHaveLength(2);
  writeFiles(task.worktree, { 'a.txt': 'fixes\n' });
  expect((await world.task(task.id)).check).toBe('stale');
  expect((await tasks.settledAfter(task.id, 'check')).check).toBe('passed');
});

test('after its repairs a task has failed, with its work kept, whatever it did to its own signalbox.yaml', async () => {
  const project = await world.project({ ...CHECK, 'signalbox.yaml': 'check: sh check.sh\nrepairAttempts: 1\n' });
  const task = await tasks.work(project, 'echo BROKEN > a.txt; echo "check: true" > signalbox.yaml');
  expect(task).toMatchObject({ status: 'failed', check: 'failed', error: { code: 'CHECK_FAILED' }, runs: [{}, {}] });
  expect(task.error.output).toContain('BROKEN');
  expect(read(task.worktree, 'a.txt')).toBe('BROKEN\n');
  expect(await tasks.merge(task.id)).toMatchObject({ status: 'review', error: { code: 'CHECK_FAILED' } });
});

test('a check is ended at its time limit, or by stop, and a stored setting wins over the file', async () => {
  const project = await world.project({ 'signalbox.yaml': 'check: true\nrepairAttempts: 0\n' });
  const set = (settings) => world.call('PATCH /projects/:id', { params: { id: project.id }, body: { settings } });
  await set({ check: 'sleep 600', commandTimeoutMinutes: 0.002 });
  const { id, error } = await tasks.work(project, 'touch x');
  expect(error.output).toContain('time limit');

  await set({ commandTimeoutMinutes: null });
  await world.act(id, 'check');
  await world.restart();
  expect(await world.task(id)).toMatchObject({ status: 'running', phase: 'check' });
  expect((await world.act(id, 'stop')).status).toBe('stopped');
});

test('changes that could weaken the check are flagged', async () => {
  const manifest = (test, version) => JSON.stringify({ version, scripts: { test, unit: 'sh scripts/unit.sh' } });
  const project = await world.project({
    'signalbox.yaml': 'check: true || npm test\n',
    'package.json': manifest('npm run unit', '1'),
    'scripts/unit.sh': 'true',
    'src/a.test.js': 'one',
    'src/latest.js': 'two',
  });
  const flags = async (shell) => (await tasks.work(project, shell)).flags?.map(({ kind, files }) => [kind, ...files]);
  expect(await flags(`echo '${manifest('npm run unit', '2')}' > package.json; rm src/latest.js`)).toBeUndefined();
  expect(
    await flags(
      `echo '${manifest('true', '1')}' > package.json; echo >> scripts/unit.sh; echo >> signalbox.yaml; rm src/a.test.js`,
    ),
  ).toEqual([
    ['config_changed', 'signalbox.yaml'],
    ['check_changed', 'scripts/unit.sh', 'package.json'],
    ['tests_deleted', 'src/a.test.js'],
  ]);
});

test('of long output, the agent gets the first trouble and the end', () => {
  const excerpt = new OutputExcerpt();
  const noise = 'ok some test\n'.repeat(20_000);
  for (const part of [
    noise,
    '\x1b[31mAssertionError: 1 != 2\x1b[0m\n  at sum.js:3\n',
    noise,
    '1 of 40000 did not pass',
  ])
    excerpt.add(part);
  expect(excerpt.toString()).toMatch(/^AssertionError: 1 != 2\n {2}at sum.js:3\n.*1 of 40000 did not pass$/s);
  expect(excerpt.toString().length).toBeLessThan(20_000);
});
