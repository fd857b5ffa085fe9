import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { says, setAuto } from '../auto/support.ts';
import { addHook, shellTasks } from '../merging/support.ts';
import { writeFiles } from '../support/scratch.ts';
import { createWorld } from '../support/world.ts';

let world;
let tasks;
beforeAll(async () => {
  world = await createWorld();
  tasks = shellTasks(world);
});
afterAll(() => world.close());

const lines = (...changed) =>
  `${Array.from({ length: 12 }, (_, line) => changed[line] ?? `line ${line}`).join('\n')}\n`;
const undone = ({ flags = [] }) => flags.find(({ kind }) => kind === 'undoes_base')?.files;
const refusal = (promise) =>
  promise.then(
    () => undefined,
    ({ info }) => info.code,
  );
const filesOf = (project) => project.git('ls-tree', '-r', '--name-only', 'main').split('\n');

test('a squash onto a newer main is flagged for the landed work that it undoes, and does not land unattended', async () => {
  const project = await world.project({ 'signalbox.yaml': 'check: "true"\n', shared: lines(), same: 'one\n' });
  const { id } = await tasks.work(
    project,
    "touch a; sed -i 's/line 11/mine/' shared; echo mine > same; git add -A; git commit -qm a",
  );
  const other = await tasks.merge(
    (await tasks.work(project, "echo b > b; sed -i 's/line 0/theirs/' shared; echo theirs > same")).id,
  );

  const squashed = await tasks.more(id, 'git reset --soft main && git commit -qm squashed');
  expect(undone(squashed)).toEqual(['b', 'same', 'shared']);
  await setAuto(world, project, { on: true, merge: true });
  expect(await says(world, squashed, /undoes work that is on main: b, same, shared/)).toMatchObject({
    status: 'review',
  });
  expect(project.git('rev-parse', 'main')).toBe(other.landed.commit);

  const mended = await tasks.more(
    id,
    "git checkout main -- b; sed -i 's/line 0/theirs/' shared; printf 'theirs\\nmine\\n' > same",
  );
  expect(undone(mended)).toBeUndefined();
  await world.until(id, ({ status }) => status === 'done');
  expect(filesOf(project)).toEqual(expect.arrayContaining(['a', 'b']));
});

test.each(['merge', 'rebase'])(
  "with %s, only the task's own commits become ancestors, without files that were only lent",
  async (strategy) => {
    const project = await world.project({ 'signalbox.yaml': 'copy: [secret.env]\n' });
    project.git('switch', '-qc', 'feature');
    const feature = project.commit({ 'feature.txt': 'feature\n' });
    project.git('switch', '-q', 'main');
    writeFiles(project.path, { 'secret.env': 'KEY=1\n' });
    const shell = 'touch one; git add -A; git commit -qm One; touch two; git add -A; git commit -qm Two; touch three';
    const { id } = await tasks.work(project, shell, { baseBranch: 'feature' });
    await world.call('PATCH /tasks/:id', { params: { id }, body: { baseBranch: 'main' } });

    expect(await tasks.merge(id, { strategy })).toMatchObject({ status: 'done' });
    expect(filesOf(project)).toEqual(['one', 'signalbox.yaml', 'three', 'two']);
    expect(project.git('rev-list', 'main')).not.toContain(feature);
    expect(project.git('log', '--format=%s', 'main').split('\n')).toEqual(expect.arrayContaining(['One', 'Two']));
    expect(project.git('rev-list', '--objects', 'main')).not.toContain('secret.env');
    expect(project.git('rev-list', '--merges', '--count', 'main')).toBe(strategy === 'merge' ? '1' : '0');
  },
);

test('a branch that the agent merged without its files does not read as merged', async () => {
  const project = await world.project();
  project.git('switch', '-qc', 'other');
  const other = project.commit({ 'other.txt': 'other\n' });
  project.git('switch', '-q', 'main');
  const { id } = await tasks.work(project, 'touch own; git add -A; git commit -qm own; git merge -q -s ours other');
  expect(await tasks.merge(id, { strategy: 'merge' })).toMatchObject({ status: 'done' });
  expect(project.git('rev-list', 'main')).not.toContain(other);
});

test('a check that fixes files before it tests them lands nothing, and one that only leaves a report does', async () => {
  const project = await world.project({ code: 'good\n' });
  const { id } = await tasks.work(project, 'echo bad > code');
  const start = project.commit({
    'signalbox.yaml': 'check: sed -i s/bad/fine/ code && ! grep bad code && touch report\n',
  });
  expect(await tasks.merge(id)).toMatchObject({
    status: 'review',
    error: { code: 'CHECK_CHANGED_FILES', files: ['code'] },
  });
  expect(project.git('rev-parse', 'main')).toBe(start);
  expect(await tasks.merge((await tasks.work(project, 'touch other')).id)).toMatchObject({ status: 'done' });
});

test('names that differ only in case conflict where the disk ignores case, and the agent is asked to rename', async () => {
  const project = await world.project();
  project.git('config', 'core.ignorecase', 'true');
  const [first, second] = await Promise.all(
    ['Utils.js', 'utils.js'].map((name) => tasks.work(project, `echo ${name} > ${name}`)),
  );
  await tasks.merge(first.id);
  expect((await tasks.merge(second.id)).error).toMatchObject({
    code: 'MERGE_CONFLICT',
    files: ['Utils.js', 'utils.js'],
  });
  world.cursor.script('differ only in case', [{ shell: 'mv utils.js helpers.js' }]);
  await tasks.settledAfter(second.id, 'resolve');
  expect(await tasks.merge(second.id)).toMatchObject({ status: 'done' });
});

test('a link into the worktree does not land', async () => {
  const project = await world.project();
  const { id } = await tasks.work(project, 'ln -s "$PWD/README.md" absolute; ln -s README.md relative');
  await expect(world.act(id, 'merge')).rejects.toMatchObject({
    info: { code: 'LINK_INTO_WORKTREE', files: ['absolute'] },
  });
});

test('a merge that expects the reviewed files refuses any others', async () => {
  const project = await world.project();
  const { id, worktree } = await tasks.work(project, 'touch seen');
  const reviewed = async () => (await world.cli(['task', 'diff', id, '--json'])).json.to;
  const before = await reviewed();
  writeFileSync(join(worktree, 'unseen'), '');
  expect(await world.cli(['task', 'merge', id, '--expect', before])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('FILES_CHANGED'),
  });
  expect(await refusal(world.act(id, 'merge', { expect: '0'.repeat(40) }))).toBe('FILES_CHANGED');

  const after = await reviewed();
  project.git('-C', worktree, 'add', '-A');
  project.git('-C', worktree, 'commit', '-qm', 'The same files');
  expect((await world.cli(['task', 'merge', id, '--expect', after])).code).toBe(0);
  expect(await refusal(world.act(id, 'merge', { expect: before }))).toBe('FILES_CHANGED');
});

test("a hook that can't run in a worktree shows its cause, and can be skipped on purpose", async () => {
  const project = await world.project();
  addHook(project, 'pre-commit', 'seq 100 | sed "s/^/Preparing step /"');
  addHook(project, 'commit-msg', `node -e "fs.readFileSync('.git/COMMIT_EDITMSG')"`);
  const { id } = await tasks.work(project, 'touch a');
  expect((await tasks.merge(id)).error).toMatchObject({
    message: expect.stringMatching(/^A hook or git refused the commit: .*ENOTDIR.*COMMIT_EDITMSG/),
    suggestion: expect.stringContaining('--no-verify'),
  });
  expect((await world.cli(['task', 'merge', id, '--no-verify'])).code).toBe(0);
});
