import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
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

const remove = (id) => world.call('DELETE /tasks/:id', { params: { id } });
const paths = async (id, run?) =>
  (await world.call('GET /tasks/:id/diff', { params: { id }, query: { run } })).files.map(({ path }) => path);

test('a snapshot changes no index or branch, and a diff can be of one run', async () => {
  const project = await world.project();
  const { id, worktree, branch } = await tasks.work(
    project,
    'echo 1 > committed; git add .; git commit -qm One; echo 2 > staged; git add .',
  );
  await tasks.more(id, 'echo 3 > untracked');
  const index = () => readFileSync(project.git('-C', worktree, 'rev-parse', '--git-path', 'index'));
  const [before, tip] = [index(), project.git('rev-parse', branch)];
  writeFiles(worktree, { hand: '4' });
  expect([await paths(id), await paths(id, '1'), await paths(id, '2')]).toEqual([
    ['committed', 'hand', 'staged', 'untracked'],
    ['committed', 'staged'],
    ['untracked'],
  ]);
  expect([index(), project.git('rev-parse', branch)]).toEqual([before, tip]);
});

test('a rewind takes back files, commits and conversation, and can be undone with a file added by hand', async () => {
  const project = await world.project({ 'a.txt': '0\n', '.gitignore': 'ignored\n' });
  const { id, worktree, runs, prompt } = await tasks.work(project, 'echo 1 > a.txt');
  await tasks.more(id, 'echo 2 > a.txt; echo 2 > b.txt; git add .; git commit -qm Two');
  writeFiles(worktree, { 'hand.txt': 'hand\n', ignored: 'stays\n' });

  const rewound = await world.act(id, 'rewind', { to: runs[0].id });
  expect(rewound.runs.map((run) => run.rewound)).toEqual([undefined, true]);
  expect([read(worktree, 'a.txt'), read(worktree, 'ignored'), await paths(id)]).toEqual(['1\n', 'stays\n', ['a.txt']]);
  expect(project.git('-C', worktree, 'log', '--format=%s')).toBe('Start');
  await tasks.settledAfter(id, 'send', { message: 'another way' });
  expect(world.cursor.calls().at(-1).history).toEqual([]);
  expect(world.cursor.calls().at(-1).prompt).toContain(prompt);
  expect(world.cursor.calls().at(-1).prompt).not.toContain('b.txt');

  project.git('gc', '-q', '--prune=now');
  const undone = await world.act(id, 'rewind', { to: 'undo' });
  expect(undone.runs.map((run) => run.rewound)).toEqual([undefined, undefined, true]);
  expect([read(worktree, 'hand.txt'), read(worktree, 'a.txt')]).toEqual(['hand\n', '2\n']);
  expect(project.git('-C', worktree, 'log', '--format=%s')).toBe('Two\nStart');
});

test('a rewind that would overwrite an ignored file is refused', async () => {
  const project = await world.project();
  const { id, worktree } = await tasks.work(project, 'echo old > notes');
  await tasks.more(id, 'echo notes > .gitignore; echo precious > notes');
  await expect(world.act(id, 'rewind', { to: '1' })).rejects.toMatchObject({
    info: { code: 'UNSAVED_FILES', files: ['notes'] },
  });
  expect(read(worktree, 'notes')).toBe('precious\n');
});

test('a deleted task is restored with its files and commits, even one deleted in mid-run', async () => {
  const project = await world.project();
  world.cursor.script('half way', [{ shell: 'echo 1 > a; git add a; git commit -qm A; echo 2 > b' }, { gate: 'half' }]);
  const { id } = await project.start('half way');
  await world.cursor.reached('half');
  const { worktree } = await world.until(id, (task) => task.worktree);
  await remove(id);
  expect([existsSync(worktree), project.git('branch', '--format=%(refname:short)')]).toEqual([false, 'main']);
  expect((await world.call('GET /tasks', { query: { projectId: project.id } })).total).toBe(0);
  await expect(world.act(id, 'send', { message: 'hello' })).rejects.toMatchObject({ info: { code: 'TASK_DELETED' } });

  project.git('gc', '-q', '--prune=now');
  expect(await world.act(id, 'restore')).toMatchObject({ status: 'stopped', worktree });
  expect([read(worktree, 'b'), project.git('-C', worktree, 'status', '--porcelain')]).toEqual(['2\n', '?? b']);
});

test("deleting a second attempt leaves the first one's worktree, branch and files", async () => {
  const project = await world.project();
  const first = await tasks.work(project, 'echo 1 > a; git add a; git commit -qm A; echo 2 > b');
  await remove((await tasks.work(project, 'echo 3 > c', { baseBranch: first.branch })).id);
  await remove((await tasks.work(project, 'echo 3 > c', { branch: first.branch })).id);
  expect([read(first.worktree, 'b'), project.git('show', `${first.branch}:a`)]).toEqual(['2\n', '1']);
});

test.each([
  ['a changed copy file', 'echo CHANGED > .env', '.env'],
  ['a repository made inside', 'mkdir inner; cd inner; git init -q; echo x > x', 'inner'],
])('%s holds clean-up back', async (_, shell, named) => {
  const project = await world.project({ 'signalbox.yaml': 'copy: [.env]\n', '.gitignore': '.env\n' });
  writeFiles(project.path, { '.env': 'KEY=1\n' });
  const { id, worktree } = await tasks.work(project, `echo a > a.txt; ${shell}`);
  await tasks.merge(id);
  expect((await tasks.cleanedUp(id)).warnings).toMatchObject([
    { kind: 'clean_up_held', message: expect.stringContaining(named) },
  ]);
  expect(existsSync(join(worktree, named))).toBe(true);
});
