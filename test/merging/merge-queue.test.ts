import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { writeFiles } from '../support/scratch.ts';
import { createWorld, eventually } from '../support/world.ts';
import { addHook, read, shellTasks } from './support.ts';

let world;
let tasks;
beforeAll(async () => {
  world = await createWorld();
  tasks = shellTasks(world);
});
afterAll(() => world.close());

const LINES = '1\n2\n3\n4\n5\n6\n7\n8\n';
const setCheck = ({ id }, settings) => world.call('PATCH /projects/:id', { params: { id }, body: { settings } });

/** A check that says which trees it was given, and waits for `open`. */
function heldCheck(project, verdict = 'true') {
  const [log, gate] = ['log', 'gate'].map((name) => join(world.root, `${project.id}.${name}`));
  const trees = () => (existsSync(log) ? read(log).trim().split('\n') : []);
  return {
    check: `git rev-parse 'HEAD^{tree}' >> ${log}; until [ -e ${gate} ]; do sleep 0.05; done; ${verdict}`,
    trees,
    started: (count) => eventually(() => trees().length >= count),
    open: () => writeFileSync(gate, ''),
  };
}

describe("the user's checkout", () => {
  test('keeps staged, unstaged and untracked work byte for byte, and the task is cleaned up', async () => {
    const project = await world.project({ staged: 's\n', unstaged: 'u\n', 'signalbox.yaml': 'check: test -e new\n' });
    const { id, worktree } = await tasks.work(project, 'echo new > new');
    writeFiles(project.path, { staged: 'staged\r\n' });
    project.git('add', 'staged');
    writeFiles(project.path, { staged: 'and more\n', unstaged: 'unstaged', untracked: '\0' });
    project.git('config', 'merge.autoStash', 'true');
    const state = () => ['status --porcelain', 'diff', 'diff --cached'].map((args) => project.git(...args.split(' ')));
    const before = state();

    const task = await tasks.merge(id, { message: '# Add new\n\n$(touch oops)' });
    expect(task).toMatchObject({
      status: 'done',
      check: 'passed',
      landed: { commit: project.git('rev-parse', 'main'), by: 'queue' },
    });
    expect([state(), read(project.path, 'new'), read(project.path, 'untracked')]).toEqual([before, 'new\n', '\0']);
    expect(project.git('log', '-1', '--format=%an|%cn|%B')).toBe('Test|Test|# Add new\n\n$(touch oops)');
    await tasks.cleanedUp(id);
    await expect.poll(() => project.git('branch', '--format=%(refname:short)')).toBe('main');
    expect([existsSync(worktree), readdirSync(join(world.home, 'candidates'))]).toEqual([false, []]);
  });

  test('is left alone, and the files are named, when its work is in the way', async () => {
    const project = await world.project({ edited: LINES, deleted: 'd\n', '.gitignore': 'secret\n' });
    const { id } = await tasks.work(
      project,
      'echo 9 >> edited; echo x > deleted; echo x > added; : > .gitignore; echo x > secret',
    );
    const tip = project.git('rev-parse', 'main');
    writeFiles(project.path, { edited: `0\n${LINES}`, added: 'mine\n', secret: 'mine\n' });
    rmSync(join(project.path, 'deleted'));
    expect(await tasks.merge(id)).toMatchObject({
      status: 'review',
      error: { code: 'CHECKOUT_IN_THE_WAY', files: ['deleted', 'edited', 'added'] },
    });
    project.git('stash', '-uq');
    expect((await tasks.merge(id)).error).toMatchObject({ code: 'CHECKOUT_IN_THE_WAY', files: ['secret'] });
    expect([project.git('rev-parse', 'main'), read(project.path, 'secret')]).toEqual([tip, 'mine\n']);

    project.git('checkout', '-qb', 'elsewhere');
    expect((await tasks.merge(id)).status).toBe('done');
    expect([project.git('rev-parse', 'HEAD'), project.git('show', 'main:added')]).toEqual([tip, 'x']);
  });

  test('is left alone in the middle of a merge of their own', async () => {
    const project = await world.project();
    const { id } = await tasks.work(project, 'echo a > a');
    project.git('checkout', '-qb', 'side');
    const side = project.commit({ b: 'b\n' });
    project.git('checkout', '-q', 'main');
    project.git('merge', '--no-ff', '--no-commit', 'side');
    expect(await tasks.merge(id)).toMatchObject({ status: 'review', error: { code: 'CHECKOUT_BUSY' } });
    expect(project.git('rev-parse', 'MERGE_HEAD')).toBe(side);
  });
});

describe('a base that has moved', () => {
  test('shows on the card by itself, can be synced, and keeps both changes', async () => {
    const project = await world.project({ 'a.txt': LINES });
    const { id, worktree } = await tasks.work(
      project,
      'sed -i s/1/one/ a.txt; git commit -qam One; echo loose > loose',
    );
    const tip = project.commit({ 'a.txt': `${LINES}9\n` });
    await expect.poll(async () => (await world.call('GET /tasks', { query: { ids: id } })).tasks[0].behind).toBe(1);
    const synced = await world.act(id, 'sync');
    expect([synced.behind, synced.baseCommit, synced.diff.files]).toEqual([undefined, tip, 2]);
    expect(read(worktree, 'a.txt')).toMatch(/^one.*9\n$/s);
    await tasks.merge(id);
    expect(read(project.path, 'a.txt')).toMatch(/^one.*9\n$/s);
  });

  test('with a conflict stays untouched until the agent has resolved it, on its own provider', async () => {
    const project = await world.project({ 'a.txt': 'a\n', 'signalbox.yaml': 'check: true\n' });
    const { id, worktree } = await tasks.work(project, 'echo task > a.txt; git commit -qam Task');
    const tip = project.commit({ 'a.txt': 'base\n' });
    expect((await world.task(id)).conflicts).toEqual(['a.txt']);
    await expect(world.act(id, 'sync')).rejects.toMatchObject({ info: { code: 'MERGE_CONFLICT' } });
    expect(await tasks.merge(id)).toMatchObject({
      status: 'review',
      error: { code: 'MERGE_CONFLICT', files: ['a.txt'] },
    });
    expect([project.git('rev-parse', 'main'), read(worktree, 'a.txt')]).toEqual([tip, 'task\n']);

    world.cursor.script('These conflict', [{ text: 'I did nothing.' }], [{ shell: "sed -i '/^[<=>]/d' a.txt" }]);
    await tasks.settledAfter(id, 'resolve');
    await expect(world.act(id, 'merge')).rejects.toMatchObject({ info: { code: 'CONFLICT_MARKERS' } });
    expect(await tasks.settledAfter(id, 'resolve')).toMatchObject({ status: 'review', check: 'passed' });
    expect((await tasks.merge(id, { strategy: 'merge' })).status).toBe('done');
    expect(read(project.path, 'a.txt')).toBe('base\ntask\n');
    expect(world.api.requests).toEqual([]);
  });

  test('during the check is built and tested again, across a restart, and clean-up waits', async () => {
    const project = await world.project();
    const { id, branch } = await tasks.work(project, 'echo x > x');
    const held = heldCheck(project);
    await setCheck(project, { check: held.check });
    await world.act(id, 'merge');
    await held.started(1);
    expect(await world.call('POST /projects/:id/clean-up', { params: { id: project.id } })).toEqual({
      removed: [],
      held: [],
    });
    expect(project.git('branch', '--list', branch)).toContain(branch);
    const outside = project.commit({ y: 'y\n' });
    await world.killServer();
    held.open();
    await world.start();
    expect((await world.settled(id)).status).toBe('done');
    expect(project.git('rev-parse', 'main^')).toBe(outside);
    expect(held.trees()).toEqual([expect.any(String), project.git('rev-parse', 'main^{tree}')]);
  });

  test('by an amend does not get its dropped content back', async () => {
    const project = await world.project();
    project.commit({ leaked: 'secret\n', kept: 'kept\n' });
    const { id } = await tasks.work(project, 'echo x > x');
    project.git('rm', '-q', 'leaked');
    project.git('commit', '-q', '--amend', '--no-edit');
    await tasks.merge(id);
    expect(project.git('ls-tree', '--name-only', 'main')).toBe('README.md\nkept\nx');
  });
});

describe('candidates', () => {
  test('are stacked side by side, and one that fails only together with another drops out', async () => {
    const project = await world.project();
    const ids = [];
    for (const name of ['a', 'b', 'c', 'd']) ids.push((await tasks.work(project, `echo ${name} > ${name}`)).id);
    const held = heldCheck(project, 'if [ -e a ] && [ -e b ]; then echo a and b clash; exit 1; fi');
    await setCheck(project, { check: held.check, mergeConcurrency: 4 });
    for (const id of ids) await world.act(id, 'merge');
    await held.started(4);
    held.open();

    const ended = await Promise.all(ids.map(world.settled));
    expect(ended.map(({ status }) => status)).toEqual(['done', 'review', 'done', 'done']);
    expect(ended[1]).toMatchObject({
      check: 'failed',
      error: { code: 'CHECK_FAILED', output: expect.stringContaining('a and b clash') },
    });
    expect(project.git('ls-tree', '--name-only', 'main')).toBe('README.md\na\nc\nd');
    expect(held.trees()).toEqual(expect.arrayContaining(project.git('log', '-3', '--format=%T').split('\n')));
  });

  test('are prepared, and what a hook rewrites is what is tested, signed and landed', async () => {
    const project = await world.project({
      '.gitignore': '.env\ntools\n.hooks\n',
      'signalbox.yaml': 'setup: cp .env tools\ncopy: [.env]\n',
    });
    const key = join(world.root, 'signing-key');
    execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', key]);
    writeFiles(project.path, { '.env': 'formatted\n' });
    addHook(project, 'pre-commit', 'cp tools code; git add code; echo junk > junk; echo junk >> code', '.hooks');
    addHook(project, 'commit-msg', 'printf "\\nReviewed: yes\\n" >> "$1"', '.hooks');
    const { id } = await tasks.work(project, 'echo messy > code');
    const settings = {
      'core.hooksPath': '.hooks',
      'commit.gpgSign': 'true',
      'gpg.format': 'ssh',
      'user.signingKey': key,
    };
    for (const [name, value] of Object.entries(settings)) project.git('config', name, value);
    await setCheck(project, { check: 'cmp code tools && test ! -e junk' });

    expect((await tasks.merge(id)).status).toBe('done');
    expect(read(project.path, 'code')).toBe('formatted\n');
    expect(project.git('cat-file', 'commit', 'main')).toMatch(/gpgsig.*Reviewed: yes/s);
    expect((await tasks.cleanedUp(id)).worktree).toBeUndefined();
  });

  test('that a hook refuses stay unmerged, with its output, which can go to the agent', async () => {
    const project = await world.project();
    addHook(project, 'pre-commit', 'if [ -e debug ]; then echo "remove debug first"; exit 1; fi');
    const { id } = await tasks.work(project, 'touch debug work');
    expect(await tasks.merge(id)).toMatchObject({
      status: 'review',
      error: { code: 'COMMIT_REFUSED', output: 'remove debug first' },
    });
    expect(project.git('log', '--format=%s', 'main')).toBe('Start');
    world.cursor.script('remove debug first', [{ delete: 'debug' }]);
    await tasks.settledAfter(id, 'resolve');
    expect((await tasks.merge(id)).status).toBe('done');
  });

  test('can be stopped, and are built again when their worker dies', async () => {
    const project = await world.project();
    const { id } = await tasks.work(project, 'touch x');
    const held = heldCheck(project);
    await setCheck(project, { check: held.check });
    await world.act(id, 'merge');
    await held.started(1);
    expect((await world.act(id, 'stop')).status).toBe('review');
    await world.act(id, 'merge');
    await held.started(2);
    await world.killWorker();
    await held.started(3);
    held.open();
    expect((await world.settled(id)).status).toBe('done');
  });
});

test.each([
  ['squash', ['Land it', 'Outside', 'Start'], 1],
  ['rebase', ['Land it', 'Outside', 'Own commit', 'Start'], 1],
  ['merge', ['Land it', 'Land it', 'Outside', 'Own commit', 'Start'], 2],
])('a task lands by %s, is reverted, lands again and goes on', async (strategy, subjects, parents) => {
  const project = await world.project({ 'signalbox.yaml': 'check: true\n' });
  const files = () => project.git('ls-tree', '--name-only', 'main').split('\n');
  const { id } = await tasks.work(project, 'echo a > a; git add a; git commit -qm "Own commit"; echo b > b');
  project.commit({ c: 'c\n' }, 'Outside');
  await tasks.merge(id, { strategy, message: 'Land it' });
  expect(project.git('log', '--format=%s', 'main').split('\n').sort()).toEqual(subjects);
  expect(project.git('log', '-1', '--format=%P', 'main').split(' ')).toHaveLength(parents);

  expect(await tasks.settledAfter(id, 'revert')).toMatchObject({
    status: 'review',
    reverted: { commit: project.git('rev-parse', 'main') },
    diff: { files: 2 },
  });
  expect(files()).toEqual(['c', 'signalbox.yaml']);
  expect((await tasks.merge(id, { strategy })).status).toBe('done');
  expect(await tasks.more(id, 'echo more >> a; test -e c && touch d')).toMatchObject({
    status: 'review',
    diff: { files: 2, additions: 1 },
  });
  await tasks.merge(id, { strategy });
  expect([files(), read(project.path, 'a')]).toEqual([['a', 'b', 'c', 'd', 'signalbox.yaml'], 'a\nmore\n']);
});

describe('done means on the base', () => {
  test('also when the user merges or squashes it by hand, and no longer once they drop it', async () => {
    const project = await world.project();
    const start = project.git('rev-parse', 'main');
    const merged = await tasks.work(project, 'echo a > a');
    const squashed = await tasks.work(project, 'echo b > b; git add b; git commit -qm B');
    const idle = await tasks.work(project, 'true');
    project.git('-C', merged.worktree, 'add', '.');
    project.git('-C', merged.worktree, 'commit', '-qm', 'A');
    await world.killServer();
    project.git('merge', '-q', merged.branch);
    project.git('merge', '-q', '--squash', squashed.branch);
    project.git('commit', '-qm', 'Squashed');
    project.commit({ b: 'built upon\n' });
    await world.start();

    const statuses = () => Promise.all([merged, squashed, idle].map(async ({ id }) => (await world.task(id)).status));
    expect(await statuses()).toEqual(['done', 'done', 'review']);
    expect((await tasks.more(idle.id, 'git merge -q main')).status).toBe('review');
    project.git('reset', '-q', '--hard', start);
    await expect.poll(statuses).toEqual(['review', 'review', 'review']);
    expect((await tasks.merge(merged.id)).status).toBe('done');
  });

  test('so not once the user reverts it with git, and again once they revert that', async () => {
    const project = await world.project();
    const { id } = await tasks.work(project, 'echo a > a');
    await tasks.merge(id);
    await tasks.cleanedUp(id);
    expect((await world.task(id)).resumeCommand).toBeUndefined();
    project.git('revert', '--no-edit', 'HEAD');
    expect(await world.until(id, ({ status }) => status === 'review')).toMatchObject({
      reverted: { commit: project.git('rev-parse', 'main'), by: 'outside' },
      warnings: [{ kind: 'left_base' }],
    });
    project.git('revert', '--no-edit', 'HEAD');
    expect((await world.until(id, ({ status }) => status === 'done')).warnings).toEqual([]);
  });

  test('so a folder that is a repository of its own lands only as files, or as a submodule', async () => {
    const project = await world.project();
    const nest = (name) => `git init -q ${name}; (cd ${name}; echo v > v; git add v; git commit -qm v)`;
    const { id, worktree } = await tasks.work(
      project,
      `${nest('lib')}; ${nest('sub')}; git submodule -q add ./sub sub`,
    );
    await expect(world.act(id, 'merge')).rejects.toMatchObject({ info: { code: 'NESTED_REPOSITORY', files: ['lib'] } });
    rmSync(join(worktree, 'lib/.git'), { recursive: true });
    expect((await tasks.merge(id)).status).toBe('done');
    expect(project.git('show', 'main:lib/v')).toBe('v');
  });

  test('so a repository with no commit, which no diff shows, is warned of while it is there', async () => {
    const { id, warnings } = await tasks.work(await world.project(), 'git init -q lib; echo v > lib/v');
    expect(warnings).toMatchObject([{ kind: 'unsaved_files', message: expect.stringContaining('lib/') }]);
    expect(await tasks.more(id, 'rm -rf lib/.git')).toMatchObject({ warnings: [], diff: { files: 1 } });
  });

  test('so a revert that fails its check leaves the task done', async () => {
    const project = await world.project();
    const { id } = await tasks.work(project, 'touch needed');
    await tasks.merge(id);
    await setCheck(project, { check: 'test -e needed' });
    expect(await tasks.settledAfter(id, 'revert')).toMatchObject({ status: 'done', error: { code: 'CHECK_FAILED' } });
  });
});
