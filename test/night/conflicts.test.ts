import { afterAll, beforeAll, expect, test } from 'vitest';
import { reaches, setAuto } from '../auto/support.ts';
import { shellTasks } from '../merging/support.ts';
import { createWorld } from '../support/world.ts';

let world;
let tasks;
beforeAll(async () => {
  world = await createWorld();
  tasks = shellTasks(world);
});
afterAll(() => world.close());

const LINES = `${[1, 2, 3, 4, 5, 6, 7, 8, 9].join('\n')}\n`;
const conflictsOf = async ({ id }) => (await world.task(id)).conflictsWith;

test('both cards name a conflict between open tasks of one base, for as long as there is one', async () => {
  const project = await world.project({ lines: LINES });
  const first = await tasks.work(project, 'sed -i 1s/.*/first/ lines');
  project.git('branch', 'release');
  const elsewhere = await tasks.work(project, 'echo release > lines', { baseBranch: 'release' });
  project.commit({ other: 'other\n' });
  const second = await tasks.work(project, 'sed -i 1s/.*/second/ lines');
  await expect.poll(() => conflictsOf(first)).toEqual([{ taskId: second.id, files: ['lines'] }]);
  expect([await conflictsOf(second), await conflictsOf(elsewhere)]).toEqual([
    [{ taskId: first.id, files: ['lines'] }],
    undefined,
  ]);
  expect((await world.cli(['task', 'show', first.id])).stdout).toMatch(
    new RegExp(`Conflicts with +${second.id} in lines`),
  );

  await world.restart();
  await expect.poll(() => conflictsOf(first)).toHaveLength(1);
  await tasks.more(second.id, 'git checkout lines; touch own');
  await expect.poll(() => conflictsOf(first)).toBeUndefined();
  await world.act(second.id, 'rewind', { to: '1' });
  await expect.poll(() => conflictsOf(first)).toHaveLength(1);
  await tasks.merge(first.id);
  await expect
    .poll(() => world.task(second.id))
    .toSatisfy((task) => !task.conflictsWith && task.conflicts?.[0] === 'lines');
});

/** Lands tasks that are all in review, and gives how often each went back to its agent. */
async function resolutionsOf(shells) {
  const project = await world.project({ lines: LINES, 'signalbox.yaml': 'check: "true"\n' });
  world.cursor.script('These conflict', [{ shell: "sed -i '/^[<=>]\\{7\\}/d' lines" }]);
  const finished = [];
  for (const shell of shells) finished.push(await tasks.work(project, shell));
  await setAuto(world, project, { on: true, merge: true });
  const landed = await Promise.all(finished.map((task) => reaches(world, task, 'done')));
  return landed.map(({ runs }) => runs.length - 1);
}

test('auto mode lands last the task that conflicts with two others', async () => {
  const shells = ["sed -i '1s/.*/both/; 9s/.*/both/' lines", 'sed -i 1s/.*/top/ lines', 'sed -i 9s/.*/end/ lines'];
  expect(await resolutionsOf(shells)).toEqual([1, 0, 0]);
});

test('tasks that all conflict are resolved one after another, once each', async () => {
  const shells = ['a', 'b', 'c', 'd'].map((word) => `echo ${word} >> lines`);
  expect(await resolutionsOf(shells)).toEqual([0, 1, 1, 1]);
});
