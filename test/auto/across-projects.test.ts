import { afterAll, beforeAll, expect, test } from 'vitest';
import { shellTasks } from '../merging/support.ts';
import { createWorld } from '../support/world.ts';
import { edit, reaches, says, setAuto } from './support.ts';

let world;
let tasks;
beforeAll(async () => {
  world = await createWorld();
  tasks = shellTasks(world);
});
afterAll(() => world.close());

const refused = (promise, code) => expect(promise).rejects.toMatchObject({ info: { code } });

test('auto mode starts, and lands, what waited for a task of another project once that lands there', async () => {
  const library = await world.project(undefined, 'library');
  library.git('switch', '-c', 'trunk');
  const app = await world.project({ 'signalbox.yaml': 'check: "true"\n' }, 'app');
  const release = await tasks.work(library, 'echo 2 > version');
  const finished = await tasks.work(app, 'echo uses 2 > notes');
  await edit(world, finished, { dependsOn: [release.id] });
  world.cursor.script('Upgrade', [{ write: 'lock', content: '2\n' }]);
  const add = ['task', 'add', 'Upgrade', '--model', 'cursor', '--stack', '--after', release.id.slice(0, 5), '--json'];
  const upgrade = (await world.cli(add, { cwd: app.path })).json;
  await setAuto(world, app, { on: true, merge: true });

  const holdReason = `Waits for ${release.id} (in library) to land.`;
  expect(await world.task(upgrade.id)).toMatchObject({ status: 'backlog', dependsOn: [release.id], holdReason });
  expect(await world.task(finished.id)).toMatchObject({ status: 'review', holdReason });

  await tasks.merge(release.id);
  await Promise.all([reaches(world, upgrade, 'done'), reaches(world, finished, 'done')]);
  expect(app.git('ls-tree', '--name-only', 'main').split('\n')).toEqual(['lock', 'notes', 'signalbox.yaml']);
});

test('a cycle through another project is refused, in an edit and in an import', async () => {
  const [one, other] = [await world.project(), await world.project()];
  const importFirst = (dependsOn, dryRun?) => {
    const data = Buffer.from(JSON.stringify([{ id: 'A', title: 'First', dependsOn }])).toString('base64');
    return world.call('POST /projects/:id/import', {
      params: one,
      body: { files: [{ name: 'tasks.json', data }], dryRun },
    });
  };
  const [first] = (await importFirst([])).tasks;
  const second = await other.add('Second', { dependsOn: [first.id] });
  const third = await one.add('Third', { dependsOn: [second.id] });
  await expect(edit(world, first, { dependsOn: [third.id] })).rejects.toMatchObject({
    info: { code: 'DEPENDENCY_CYCLE', cycle: [first.id, third.id, second.id, first.id] },
  });
  for (const dryRun of [true, false]) await refused(importFirst([third.id], dryRun), 'DEPENDENCY_CYCLE');
  expect((await world.task(first.id)).dependsOn).toEqual([]);
});

test('the hold says when the other task was deleted or its project removed, and ends with the dependency', async () => {
  const [library, app] = [await world.project(undefined, 'old-library'), await world.project()];
  const needed = await library.add('Needed');
  const waiting = await app.start('Waiting', { dependsOn: [needed.id] });
  await world.call('DELETE /tasks/:id', { params: needed });
  await says(world, waiting, /was deleted/);
  await world.act(needed.id, 'restore');
  await world.call('DELETE /projects/:id', { params: library });
  await says(world, waiting, /is in a project that was removed/);
  await refused(app.add('Late', { dependsOn: [needed.id] }), 'OTHER_PROJECT');

  await edit(world, waiting, { dependsOn: [needed.id], priority: 1 });
  await edit(world, waiting, { dependsOn: [] });
  await reaches(world, waiting, 'review');
});

test('picking an attempt of a race decides what another project waits for', async () => {
  const [library, app] = [await world.project(), await world.project()];
  const { race } = await tasks.work(library, 'touch x', { model: undefined, race: ['cursor-auto', 'cursor:auto'] });
  const [first, second] = race.attempts;
  const waiting = await app.add('Waiting', { dependsOn: [first] });
  await world.settled(second);
  await world.act(second, 'pick');
  expect((await world.task(waiting.id)).dependsOn).toEqual([second]);
});
