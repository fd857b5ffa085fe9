import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { createWorld, eventually } from '../support/world.ts';

const world = await createWorld();
afterAll(() => world.close());

test('merge outlives the server and exits 0 only if the task landed; revert takes it off again', async () => {
  const [hold, release] = ['hold', 'release'].map((name) => join(world.root, name));
  const check = `if [ -e ${hold} ]; then echo holding; until [ -e ${release} ]; do sleep 0.05; done; fi`;
  const project = await world.project({ 'a.txt': 'a\n', 'signalbox.yaml': `check: "${check}"\n` });
  world.cursor.script('first', [{ write: 'a.txt', content: 'first\n' }]);
  world.cursor.script('second', [{ write: 'a.txt', content: 'second\n' }]);
  const [first, second] = await Promise.all([project.run('first'), project.run('second')]);
  project.commit({ 'b.txt': 'b\n' });

  writeFileSync(hold, '');
  const merge = world.spawnCli(['task', 'merge', first.id, '--message', 'Land the first']);
  await eventually(() => /^holding/m.test(merge.output.stdout));
  await world.killServer();
  writeFileSync(release, '');
  expect(await merge.done).toMatchObject({ code: 0, stdout: expect.stringMatching(/Landed +\w+ on main/) });
  expect(project.git('log', '-1', '--format=%s')).toBe('Land the first');

  const conflicting = await world.cli(['task', 'merge', second.id]);
  expect(conflicting.code).toBe(1);
  expect(conflicting.stdout + conflicting.stderr).toContain('conflicts with main in a.txt');

  const reverted = await world.cli(['task', 'revert', first.id, '--json']);
  expect([reverted.code, reverted.json.reverted.commit]).toEqual([0, project.git('rev-parse', 'main')]);
  expect(project.git('show', 'main:a.txt')).toBe('a');
});

test('a run can be shown alone, rewound, and brought back', async () => {
  const project = await world.project();
  world.cursor.script('one', [{ write: 'one.txt', content: '1\n' }]);
  world.cursor.script('two', [{ write: 'two.txt', content: '2\n' }]);
  const { id, worktree } = await project.run('one');
  await world.cli(['task', 'send', id, 'two']);
  await world.settled(id);

  const { json: diff } = await world.cli(['task', 'diff', id, '--run', '2', '--json']);
  expect(diff).toMatchObject({ files: [{ path: 'two.txt' }], patch: expect.not.stringContaining('one.txt') });
  await world.cli(['task', 'rewind', id, '--to', '1']);
  expect(existsSync(join(worktree, 'two.txt'))).toBe(false);
  expect((await world.cli(['task', 'snapshots', id])).stdout).toMatch(/after run 1.*after run 2.*before rewind/s);
  await world.cli(['task', 'rewind', id, '--undo']);
  expect(existsSync(join(worktree, 'two.txt'))).toBe(true);
});
