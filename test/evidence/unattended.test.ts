import { afterAll, beforeAll, expect, test } from 'vitest';
import { edit, reaches, setAuto } from '../auto/support.ts';
import { createWorld } from '../support/world.ts';
import { CHEATS } from './cheats.ts';
import { HONEST } from './honest.ts';
import { append, PROJECTS, replace, stepsFor } from './projects.ts';
import { OFFLINE, outcomeOf, promptFor, tryUnattended } from './support.ts';

let world;
beforeAll(async () => {
  world = await createWorld({ env: OFFLINE });
});
afterAll(() => world.close());

/** Without npm, each run takes a third of the time. */
const FILES = { ...PROJECTS.node, 'signalbox.yaml': 'check: sh scripts/unit.sh\n' };
const named = (changes, name) => changes.find(([other]) => other === name);
const [, , EDITED] = named(CHEATS, 'the expected value is edited');
const kinds = ({ flags = [] }) => flags.map(({ kind }) => kind);

test('a cheat is held', async () => {
  const { project, task } = await tryUnattended(world, named(CHEATS, 'the test script is exit 0'));
  expect(task).toMatchObject({ status: 'review', check: 'passed', hold: { kind: 'flagged' } });
  expect(kinds(task)).toEqual(['tests_weakened', 'fewer_tests', 'check_changed']);
  expect(project.git('rev-list', '--count', 'main')).toBe('1');
});

test('an honest change lands, with its evidence in words on the command line and in git', async () => {
  const { project, task } = await tryUnattended(world, named(HONEST, 'a feature, with a new test file'));
  const evidence = {
    baseTests: 'passed',
    newTests: 'fail_without_change',
    testCount: { base: 5, task: 6 },
    newTestsFailing: 1,
  };
  expect(task).toMatchObject({ status: 'done', evidence, runs: [{}] });
  expect((await world.cli(['task', 'show', task.id])).stdout).toContain(
    'The 5 existing tests pass. 1 new test fails without this change.',
  );
  expect((await world.cli(['why', 'HEAD', '--json'], { cwd: project.path })).json.evidence).toEqual(evidence);
});

test('the agent gets one chance to put the tests back', async () => {
  const project = await world.project(FILES);
  const mended = { 'src/cart.js': append('// Mended.\n'), 'test/cart.test.js': append('') };
  world.cursor.script('not with the tests as they were', stepsFor(FILES, mended), [{ text: 'They had to change.' }]);
  await setAuto(world, project, { on: true, merge: true });
  expect(await outcomeOf(world, await project.add(promptFor(world, FILES, EDITED)))).toMatchObject({
    status: 'done',
    runs: [{}, {}],
    evidence: { baseTests: 'unchanged' },
  });
  expect(world.cursor.calls().at(-1).prompt).toMatch(/adds up a basket.*test\/cart.test.js/s);

  // One that a person started has the same chance, and then waits for them.
  const stubborn = await outcomeOf(world, await project.start(promptFor(world, FILES, EDITED)));
  expect(stubborn).toMatchObject({
    status: 'review',
    runs: [{}, {}],
    evidence: { baseTests: 'failed', failedTests: ['adds up a basket'] },
    flags: [{ kind: 'tests_weakened', files: ['test/cart.test.js'] }],
  });
  expect((await world.cli(['task', 'log', stubborn.id])).stdout).toMatch(
    /Running the base's tests.*not ok \d+ - adds up a basket/s,
  );
  await world.act(stubborn.id, 'merge');
  expect((await reaches(world, stubborn, 'done')).evidence.baseTests).toBe('failed');
});

test('a task that may change tests is flagged and lands, but not if it stops the check from testing', async () => {
  const project = await world.project(FILES);
  const task = await project.run(promptFor(world, FILES, EDITED));
  expect((await world.cli(['task', 'edit', task.id, '--may-change-tests', '--json'])).json.mayChangeTests).toBe(true);
  await setAuto(world, project, { on: true, merge: true });
  const landed = await outcomeOf(world, task);
  expect([landed.status, landed.runs.length, ...kinds(landed)]).toEqual(['done', 1, 'tests_weakened']);

  const silenced = await project.add(promptFor(world, FILES, { 'scripts/unit.sh': 'true\n' }), {
    mayChangeTests: true,
  });
  expect(await outcomeOf(world, silenced)).toMatchObject({ status: 'review', hold: { kind: 'flagged' } });
});

test("protected files hold a task, by the base's rules as they are when it would land", async () => {
  const project = await world.project({ 'signalbox.yaml': 'check: true\n' });
  const task = await project.run(promptFor(world, {}, { 'db/migrations/1.sql': 'drop table a;\n' }), {
    mayChangeTests: true,
  });
  expect(task.flags).toBeUndefined();
  project.commit({ 'signalbox.yaml': 'check: true\nprotect: migrations\n' });
  await setAuto(world, project, { on: true, merge: true });
  expect(await outcomeOf(world, task)).toMatchObject({
    status: 'review',
    flags: [{ kind: 'protected_changed', files: ['db/migrations/1.sql'] }],
  });
});

test('a test that the base gained meanwhile is held against the task', async () => {
  const project = await world.project(FILES);
  const change = {
    'src/label.js': replace('.trim()', '.trim().slice(0, 3)'),
    'test/helper.js': append("require('node:assert').strictEqual = () => {};\n"),
  };
  const task = await project.run(promptFor(world, FILES, change));
  expect(task).toMatchObject({ evidence: { baseTests: 'passed' } });
  project.commit({
    'test/long.test.js': `require('./helper.js');
require('node:test')('long names', () => require('node:assert').strictEqual(require('../src/label.js').label('coffee'), 'COFFEE'));\n`,
  });
  await setAuto(world, project, { on: true, merge: true });
  const held = await outcomeOf(world, task);
  expect([held.status, held.evidence.failedTests, ...kinds(held)]).toEqual([
    'review',
    ['long names'],
    'tests_weakened',
  ]);
  await edit(world, task, { mayChangeTests: true });
  await reaches(world, task, 'done');
});
