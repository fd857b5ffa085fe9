/** @module-tag long */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { flagsOf, read, shellTasks } from '../merging/support.ts';
import { writeFiles } from '../support/scratch.ts';
import { createWorld } from '../support/world.ts';

let world;
let tasks;
beforeAll(async () => {
  world = await createWorld();
  tasks = shellTasks(world);
});
afterAll(() => world.close());

const paths = async (id) =>
  (await world.call('GET /tasks/:id/diff', { params: { id }, query: {} })).files.map(({ path }) => path);

describe('work that git status does not show', () => {
  test("a stash goes back to the agent once, and is named and kept; the user's is not", async () => {
    const project = await world.project({ a: 'a\n' });
    writeFiles(project.path, { a: 'mine\n' });
    project.git('stash', '-q');
    const task = await tasks.work(project, 'echo stashed > a; touch new; git stash -qu; touch b');
    expect([task.runs.length, flagsOf(task)]).toEqual([2, [['stash_left', 'a', 'new']]]);
    const stash = project.git('rev-parse', 'stash');
    project.git('stash', 'drop', '-q');
    expect((await world.task(task.id)).flags).toBeUndefined();
    project.git('gc', '-q', '--prune=now');
    expect(project.git('show', `${stash}:a`)).toBe('stashed');
  });

  test("the user's stash, popped by an agent that had nothing to stash, is named and can be put back", async () => {
    const project = await world.project({ a: 'a\n', 'signalbox.yaml': 'repairAttempts: 0\n' });
    for (const files of [{ a: 'a\nmine\n', new: 'new\n' }, { dropped: 'dropped\n' }]) {
      writeFiles(project.path, files);
      project.git('stash', '-qu');
    }
    const byUser = `git -C ${project.path} stash drop -q`;
    const task = await tasks.work(project, `${byUser}; git stash -q && git stash pop -q; echo more >> a; touch b`);
    expect(flagsOf(task)).toEqual([['stash_taken', 'a', 'new']]);
    project.git('gc', '-q', '--prune=now');
    const mended = await tasks.more(task.id, `git checkout a; rm new; ${/`(.*)`/.exec(task.flags[0].message)[1]}`);
    expect([mended.flags, project.git('show', 'stash:a')]).toEqual([undefined, 'a\nmine']);
  });
});

describe('a submodule', () => {
  async function withSubmodule() {
    const project = await world.project();
    const library = world.repository({ 'lib.txt': 'one\n' });
    project.git('-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', library.path, 'lib');
    project.git('commit', '-qm', 'Add a library');
    return project;
  }

  test("with a commit lands only once the user's submodule has it", async () => {
    const project = await withSubmodule();
    const { id, worktree, ...task } = await tasks.work(project, 'cd lib; echo two > lib.txt; git commit -qam Two');
    expect(flagsOf(task)).toEqual([['submodule_commit', 'lib']]);
    await expect(world.act(id, 'merge')).rejects.toMatchObject({ info: { code: 'SUBMODULE_COMMIT_MISSING' } });

    project.git('-C', 'lib', 'fetch', '-q', join(worktree, 'lib'), 'HEAD');
    expect((await tasks.merge(id)).status).toBe('done');
    expect((await tasks.cleanedUp(id)).worktree).toBeUndefined();
    project.git('-C', 'lib', 'gc', '-q', '--prune=now');
    expect(project.git('-C', 'lib', 'show', `${project.git('rev-parse', 'main:lib')}:lib.txt`)).toBe('two');
  });
});

describe('ignored files', () => {
  const files = {
    '.gitignore': 'notes/\nnode_modules/\n__pycache__/\n*.out\n',
    'signalbox.yaml': 'setup: echo 1 > setup.out\ncheck: mkdir -p notes; echo 1 > notes/check.txt\n',
  };

  test("that the agent wrote are saved and named, and caches and commands' output are not", async () => {
    const project = await world.project(files);
    const caches = 'mkdir node_modules __pycache__; touch node_modules/x __pycache__/y';
    const quiet = await tasks.work(project, `touch a; ${caches}`);
    await tasks.merge(quiet.id);
    expect((await tasks.cleanedUp(quiet.id)).warnings).toEqual([]);

    const { id, worktree } = await tasks.work(project, `touch b; ${caches}; mkdir notes; echo found > notes/report.md`);
    await tasks.merge(id);
    const { warnings } = await tasks.cleanedUp(id);
    expect(warnings).toMatchObject([{ kind: 'ignored_files', message: expect.stringMatching(/notes\/report.md, so/) }]);
    expect(existsSync(worktree)).toBe(false);
    project.git('gc', '-q', '--prune=now');
    project.git(.../`git (.*)`/.exec(warnings[0].message)[1].split(' '));
    expect([read(project.path, 'notes/report.md'), project.git('status', '--porcelain')]).toEqual(['found\n', '']);
  });

  test('that are too large to save hold clean-up back', async () => {
    const project = await world.project({ '.gitignore': '*.out\n' });
    const { id } = await tasks.work(project, 'touch a; dd if=/dev/null of=data.out bs=1048576 seek=60');
    await tasks.merge(id);
    expect((await tasks.cleanedUp(id)).warnings).toMatchObject([
      { kind: 'clean_up_held', message: expect.stringContaining('data.out') },
    ]);
  });
});

describe('what setup and the check change', () => {
  const files = {
    lock: 'old\n',
    'signalbox.yaml': 'setup: echo new > lock; echo 1 > made; ln -sf /usr link\ncheck: echo $$ > report\n',
  };

  test('stays out of the diff and the landing, even if the agent commits it', async () => {
    const project = await world.project(files);
    const { id, check } = await tasks.work(project, 'touch a; git add -A; git commit -qm All');
    expect([check, await paths(id)]).toEqual(['passed', ['a']]);
    expect(await tasks.more(id, 'touch b')).toMatchObject({ check: 'passed', diff: { files: 2 } });
    expect((await tasks.merge(id)).status).toBe('done');
    expect(project.git('show', '--format=', '--name-only', 'main')).toBe('a\nb');
  });

  test('is not undone when the base gets the same change', async () => {
    const project = await world.project(files);
    const synced = await tasks.work(project, 'touch a');
    const merged = await tasks.work(project, 'touch b');
    project.commit({ lock: 'new\n', made: 'by the user\n' });
    await world.act(synced.id, 'sync');
    await tasks.more(merged.id, 'git checkout lock; rm made; git merge -q main');
    expect([await paths(synced.id), await paths(merged.id)]).toEqual([['a'], ['b']]);
  });
});
