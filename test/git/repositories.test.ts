/** @module-tag long */
import { existsSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { addHook, read, shellTasks } from '../merging/support.ts';
import { writeFiles } from '../support/scratch.ts';
import { createWorld, eventually, isRunning } from '../support/world.ts';

let world;
let tasks;
beforeAll(async () => {
  world = await createWorld();
  tasks = shellTasks(world);
});
afterAll(() => world.close());

describe('a sparse checkout', () => {
  const files = { 'signalbox.yaml': 'check: sh tests/run\n', 'tests/run': 'grep good src/a\n', 'src/a': 'good\n' };

  test("of the user's hides nothing from a task's check or a merge's, and stays as it is", async () => {
    const project = await world.project(files);
    project.git('sparse-checkout', 'set', 'src');
    const settings = read(project.path, '.git/config');
    const task = await tasks.work(project, 'echo b > src/b');
    expect(task).toMatchObject({ check: 'passed', diff: { files: 1 } });
    expect(project.git('-C', task.worktree, 'status')).not.toContain('sparse');
    expect((await tasks.merge(task.id)).status).toBe('done');
    expect([existsSync(join(project.path, 'tests')), read(project.path, 'src/b')]).toEqual([false, 'b\n']);
    expect(read(project.path, '.git/config')).toBe(settings);
  });
});

describe('a post-checkout hook', () => {
  test('prepares each new worktree, with the arguments that git gives', async () => {
    const project = await world.project({ '.gitignore': 'made\n.hooks\n', 'signalbox.yaml': 'check: test -e made\n' });
    addHook(project, 'post-checkout', 'echo "$@" >> made; touch not-ignored', '.hooks');
    project.git('config', 'core.hooksPath', '.hooks');
    const { id, worktree } = await tasks.work(project, 'cp made seen');
    await tasks.more(id, 'true');
    const line = `${'0'.repeat(40)} ${project.git('rev-parse', 'HEAD')} 1\n`;
    expect([read(worktree, 'seen'), read(worktree, 'made')]).toEqual([line, line]);
    expect((await tasks.merge(id)).status).toBe('done');
    expect(project.git('diff', '--name-only', 'main~', 'main')).toBe('seen');
  });

  test('that hangs ends with the task', async () => {
    const project = await world.project();
    const file = join(world.root, 'hook-pid');
    addHook(project, 'post-checkout', `echo $$ > ${file}; exec sleep 600`);
    const { id } = await project.start('Wait for the hook.');
    const pid = await eventually(() => existsSync(file) && Number(read(file)));
    expect((await tasks.settledAfter(id, 'stop')).status).toBe('stopped');
    expect(isRunning(pid)).toBe(false);
  });
});

test('a damaged index is rebuilt, for a message, a delete and a merge', async () => {
  const project = await world.project({ 'a.txt': 'a\n', 'tracked.log': 'log\n' });
  project.commit({ '.gitignore': '*.log\n' });
  const { id, worktree } = await tasks.work(project, 'echo b > b.txt');
  const index = () => project.git('-C', worktree, 'rev-parse', '--path-format=absolute', '--git-path', 'index');
  truncateSync(index(), Math.floor(statSync(index()).size / 2));
  expect(await tasks.more(id, 'echo c > c.txt; git add c.txt')).toMatchObject({ status: 'review', diff: { files: 2 } });
  writeFileSync(index(), readFileSync(index()).fill(0xff, 60, 90));
  await world.call('DELETE /tasks/:id', { params: { id } });
  expect(existsSync(worktree)).toBe(false);
  await world.act(id, 'restore');
  rmSync(index());
  expect((await world.task(id)).diff.files).toBe(2);
  truncateSync(index(), 0);
  expect((await tasks.merge(id)).status).toBe('done');
  expect(project.git('ls-files').split('\n')).toEqual(['.gitignore', 'a.txt', 'b.txt', 'c.txt', 'tracked.log']);
});

const runFrom = async (cwd, prompt, shell) => {
  world.cursor.script(prompt, [{ shell }]);
  const { json } = await world.cli(['task', 'add', prompt, '--model', 'cursor', '--json'], { cwd });
  return tasks.settledAfter(json.id, 'start');
};

describe('a bare clone', () => {
  function bareClone(name, folder) {
    const { path, git } = world.repository();
    const root = join(world.root, name);
    git('clone', '-q', '--bare', path, join(root, folder));
    if (folder === '.bare') writeFiles(root, { '.git': 'gitdir: ./.bare\n' });
    return { root, git: (...args) => git('-C', root, ...args) };
  }

  test.for([
    ['shop', '.bare'],
    ['store.git', '.'],
    ['stall', '.git'],
  ])('in %s/%s is one project with its worktrees', async ([name, folder]) => {
    const { root, git } = bareClone(name, folder);
    git('worktree', 'add', '-q', '-b', 'feature', 'feature');
    git('worktree', 'add', '-q', 'main', 'main');
    const task = await runFrom(root, `From the root of ${name}.`, 'echo a > a.txt');
    expect(task).toMatchObject({ status: 'review', baseBranch: 'main' });
    expect((await tasks.merge(task.id)).status).toBe('done');
    expect(read(root, 'main/a.txt')).toBe('a\n');

    const { json } = await world.cli(['task', 'add', 'Later.', '--json'], { cwd: join(root, 'feature') });
    expect(json).toMatchObject({ projectId: task.projectId, baseBranch: 'feature' });
    git('worktree', 'remove', 'main');
    const project = await world.call('POST /projects', { body: { path: root } });
    expect(project).toMatchObject({ id: task.projectId, name: name.replace('.git', ''), path: join(root, 'feature') });
  });

  test('with no worktree runs and lands tasks', async () => {
    const { root, git } = bareClone('alone.git', '.');
    const { id } = await runFrom(root, 'With no worktree.', 'echo a > a.txt');
    expect((await tasks.merge(id)).status).toBe('done');
    expect(git('show', 'main:a.txt')).toBe('a');
  });
});

test('the agent is told the subfolder that its task was added from', async () => {
  const project = await world.project({ 'packages/shop/a.txt': 'a\n' });
  const told = () => JSON.stringify(world.cursor.calls()).includes('packages/shop');
  await runFrom(project.path, 'From the top.', 'true');
  expect(told()).toBe(false);
  await runFrom(join(project.path, 'packages/shop'), 'From a package.', 'true');
  expect(told()).toBe(true);
});
