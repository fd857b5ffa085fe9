import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { createWorld, eventually, isRunning } from '../support/world.ts';
import { autoOf, reaches, says, setAuto } from './support.ts';

let world;
beforeAll(async () => {
  world = await createWorld();
});
afterAll(() => world.close());

const setCheck = ({ id }, check) =>
  world.call('PATCH /projects/:id', { params: { id }, body: { settings: { check } } });
function writing(name, ...more) {
  world.cursor.script(`<${name}>`, [{ write: name, content: `${name}\n` }, ...more]);
  return `Write <${name}>`;
}

test('the machine is kept awake while work runs, and no longer', async () => {
  const [program, pidFile] = [join(world.root, 'bin', 'systemd-inhibit'), join(world.root, 'inhibitor')];
  rmSync(program);
  writeFileSync(program, `#!/bin/sh\necho $$ > ${pidFile}\nshift 3\nexec "$@"\n`, { mode: 0o755 });
  await (await world.project()).start(writing('awake', { gate: 'awake' }));
  const pid = await eventually(() => existsSync(pidFile) && Number(readFileSync(pidFile, 'utf8')));
  await world.cursor.reached('awake');
  expect(isRunning(pid)).toBe(true);
  world.cursor.release('awake');
  await eventually(() => !isRunning(pid));
});

test('a pool passes over an executor that does not answer', async () => {
  writeFileSync(join(world.root, 'bin', 'ssh'), '#!/bin/sh\necho "Connection refused" >&2\nexit 255\n', {
    mode: 0o755,
  });
  await world.call('POST /executors', { body: { name: 'gone', kind: 'ssh', host: 'gone' } });
  const project = await world.project();
  const stranded = await project.start('Stranded', { executor: 'gone' });
  await world.until(stranded.id, ({ waitingFor }) => waitingFor === 'executor');
  const tasks = [];
  for (const name of ['one', 'two', 'three']) tasks.push(await project.add(writing(name, { gate: 'pool' })));
  await setAuto(world, project, { on: true, concurrency: 4, executors: ['gone', 'local'] });
  for (const { id } of tasks) expect((await world.until(id, ({ runs }) => runs.length > 0)).executor).toBe('local');
  world.cursor.release('pool');
  await world.act(stranded.id, 'stop');
  for (const task of tasks) await reaches(world, task, 'review');
});

test('a run that waits for its executor does not go to another provider than the one that it names', async () => {
  await world.call('POST /profiles', { body: { name: 'fickle', model: 'cursor' } });
  const { id } = await (await world.project()).start('Fickle', { executor: 'gone', profile: 'fickle' });
  await world.until(id, ({ waitingFor }) => waitingFor === 'executor');
  await world.call('PATCH /profiles/:name', { params: { name: 'fickle' }, body: { model: 'sonnet' } });
  expect((await reaches(world, { id }, 'failed')).error.code).toBe('PROVIDER_CHANGED');
});

test('tasks start by priority within the limit, which a start by hand is free of; failures in a row pause it', async () => {
  const project = await world.project();
  world.cursor.script('Crash', [{ gate: 'crash' }, { stderr: 'boom', exit: 1 }]);
  const last = await project.add('Last');
  const crashes = [await project.add('Crash 1', { priority: 2 }), await project.add('Crash 2', { priority: 1 })];
  expect(last.holdReason).toBeUndefined();
  await setAuto(world, project, { on: true, concurrency: 1, failureLimit: 2 });
  await reaches(world, crashes[0], 'running');
  expect((await world.task(crashes[1].id)).holdReason).toBe('Waits its turn: auto mode runs 1 at a time.');
  expect((await project.run('By hand')).status).toBe('review');

  world.cursor.release('crash');
  expect(await says(world, last, /2 tasks failed in a row/)).toMatchObject({ status: 'backlog' });
  expect((await autoOf(world, project)).paused).toContain(crashes[1].id);
  expect((await setAuto(world, project, { on: true })).paused).toBeUndefined();
  await reaches(world, last, 'review');
  await reaches(world, await project.add('Added later'), 'review');
});

test('a task that chose no model runs on the default', async () => {
  const project = await world.project();
  const task = await project.add('Anything', { model: undefined });
  await setAuto(world, project, { on: true, executors: ['local'] });
  expect(await reaches(world, task, 'review')).toMatchObject({ provider: 'claude', executor: 'local' });
  await expect(setAuto(world, project, { executors: ['nowhere'] })).rejects.toThrow('no executor named nowhere');
});

test('without a check, merging needs its own flag, also when the check is removed later', async () => {
  const project = await world.project();
  const auto = (...args) => world.cli(['auto', 'on', '--json', ...args], { cwd: project.path });
  expect((await auto('--merge')).json.error.code).toBe('NO_CHECK');
  expect((await autoOf(world, project)).on).toBe(false);

  await setCheck(project, 'true');
  const [early, checked] = [await project.run(writing('early')), await project.run(writing('checked'))];
  await setCheck(project, null);
  await world.act(early.id, 'merge');
  await reaches(world, early, 'done');
  await world.act(early.id, 'revert');
  await world.until(early.id, ({ reverted }) => reverted);

  // The check is removed while the queue runs it.
  const release = join(world.root, 'release-check');
  await setCheck(project, `until test -f ${release}; do sleep 0.05; done`);
  await setAuto(world, project, { on: true, merge: true });
  await world.until(checked.id, ({ merge }) => merge?.stage === 'checking');
  await setCheck(project, null);
  writeFileSync(release, '');
  expect((await reaches(world, checked, 'review')).error.code).toBe('NO_CHECK');
  const unchecked = await project.add(writing('unchecked'));
  await says(world, unchecked, /no check has run/);

  expect((await auto('--merge-unchecked')).json).toMatchObject({ merge: true, mergeUnchecked: true });
  for (const task of [checked, unchecked]) await reaches(world, task, 'done');
  expect(await world.task(early.id)).toMatchObject({
    status: 'review',
    holdReason: expect.stringContaining('reverted'),
  });
  expect((await auto()).json).toMatchObject({ merge: false, mergeUnchecked: false });
});

test('a conflict goes back to the agent only so often', async () => {
  const project = await world.project({ 'signalbox.yaml': 'check: "true"\n', both: 'start\n' });
  const task = await project.run(writing('both'));
  const tip = project.commit({ both: 'theirs\n' });
  await setAuto(world, project, { on: true, merge: true, resolveAttempts: 2 });
  const left = await says(world, task, /the agent had 2 attempts/);
  expect(left).toMatchObject({ status: 'review', error: { code: 'CONFLICT_MARKERS' } });
  expect(left.runs).toHaveLength(3);
  expect(project.git('rev-parse', 'main')).toBe(tip);
});

test('a rewound task waits for a person, and a restored one lands', async () => {
  const project = await world.project({ 'signalbox.yaml': 'check: test ! -e second\nrepairAttempts: 0\n' });
  const restored = await project.run(writing('restored'));
  await world.call('DELETE /tasks/:id', { params: { id: restored.id } });
  const rewound = await project.run(writing('first'));
  await world.act(rewound.id, 'send', { message: writing('second') });
  await reaches(world, rewound, 'failed');
  await setAuto(world, project, { on: true, merge: true });
  expect((await world.act(rewound.id, 'rewind', { to: '1' })).holdReason).toContain('it was rewound');
  await world.act(restored.id, 'restore');
  await reaches(world, restored, 'done');
  expect((await world.task(rewound.id)).status).toBe('review');
});

test('removing a project ends its auto mode, and the last executor of a pool is not removed', async () => {
  const project = await world.project();
  await world.call('POST /executors', { body: { name: 'only', kind: 'ssh', host: 'only' } });
  await setAuto(world, project, { on: true, executors: ['only'] });
  const remove = (...args) => world.cli(['executor', 'remove', 'only', '--json', ...args]);
  expect((await remove()).json.error?.code).toBe('EXECUTOR_IN_USE');
  await remove('--force');
  expect((await autoOf(world, project)).paused).toContain('only');
  await expect(setAuto(world, project, { on: true })).rejects.toThrow('no such executor');

  await world.call('DELETE /projects/:id', { params: { id: project.id } });
  await world.call('POST /projects', { body: { path: project.path } });
  expect((await autoOf(world, project)).on).toBe(false);
});
