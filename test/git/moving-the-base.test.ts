import { chmodSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Git } from '../../src/git/git.ts';
import { findOnBase, findReverts } from '../../src/git/landed-changes.ts';
import { advanceBranch } from '../../src/git/landing.ts';
import { Change } from '../../src/git/overlaps.ts';
import { addHook, read } from '../merging/support.ts';
import { writeFiles } from '../support/scratch.ts';
import { setUpWorkbench } from '../support/workbench.ts';

const bench = setUpWorkbench();
const changeOf = ({ baseCommit, snapshot }) => ({ from: baseCommit, to: snapshot.commit });
const land = ({ api }, task) => advanceBranch(api, 'main', task.baseCommit, task.snapshot.commit);

describe('a landing', () => {
  test('overwrites no ignored file of the checkout, and runs its post-merge hook', async () => {
    const project = bench.project({ '.gitignore': 'local/\n' });
    writeFiles(project.path, { 'local/notes': 'mine\n' });
    addHook(project, 'post-merge', 'git diff --name-only ORIG_HEAD HEAD > .git/merged');
    const task = await project.work(': > .gitignore; mkdir local; echo agent > local/notes');
    await expect(land(project, task)).rejects.toMatchObject({
      info: { code: 'CHECKOUT_IN_THE_WAY', files: ['local/notes'] },
    });
    expect(read(project.path, 'local/notes')).toBe('mine\n');

    expect(await land(project, await task.work('mv local/notes local/other'))).toBe(true);
    expect(read(project.path, '.git/merged')).toBe('.gitignore\nlocal/other\n');
  });

  test('just after a switch of branch moves nothing, and then moves the base alone', async () => {
    const project = bench.project();
    const task = await project.work('touch landed');
    const [shims, switched] = ['shims', 'switched'].map((name) => join(bench.root, name));
    const once = `[ -e ${switched} ] || { touch ${switched}; /usr/bin/git -C ${project.path} switch -qc mine; }`;
    writeFiles(shims, { git: `#!/bin/sh\ncase "$*" in *signalbox-land*) ${once};; esac\nexec /usr/bin/git "$@"\n` });
    chmodSync(join(shims, 'git'), 0o755);
    const api = new Git(project.path, { ...bench.env, PATH: `${shims}:${bench.env.PATH}` });

    expect([await land({ api }, task), existsSync(switched), await land({ api }, task)]).toEqual([false, true, true]);
    expect(project.git('rev-parse', 'main', 'mine')).toBe(`${task.snapshot.commit}\n${task.baseCommit}`);
    expect(project.git('status', '--porcelain')).toBe('');
  });
});

describe('a change that has landed', () => {
  const claim = (commit) => `Revert it\n\nThis reverts commit ${commit}.`;

  test.each([
    ['git revert', true, (git, commit) => git('revert', '--no-edit', commit)],
    ['git revert with another message', true, (git, commit) => git('revert', '--no-commit', commit)],
    ['removing all its files', true, (git) => git('rm', '-q', 'a', 'b')],
    ['removing one of its files', false, (git) => git('rm', '-q', 'b')],
    ['editing its lines', false, (_, __, { commit }) => commit({ a: 'edited\n' })],
    ['only claiming a revert', false, (_, landed, { commit }) => commit({ other: 'other\n' }, claim(landed))],
  ])('after %s is reverted: %s', async (_, isReverted, act) => {
    const project = bench.project();
    const from = project.git('rev-parse', 'main');
    const commit = project.commit({ a: 'a\n', b: 'b\n' });
    const since = project.commit({ unrelated: 'unrelated\n' });
    act(project.git, commit, project);
    if (project.git('status', '--porcelain')) project.git('commit', '-qm', 'Back that out');
    const tip = project.git('rev-parse', 'main');
    const reverts = await findReverts(project.api, [{ from, to: commit, commit }], { since, tip });
    expect([...reverts.values()]).toEqual(isReverted ? [tip] : []);
  });

  test('is found where it was applied, though later commits built on it', async () => {
    const project = bench.project();
    const change = changeOf(await project.work('echo a > a'));
    const find = () => findOnBase(project.api, { ...change, tip: project.git('rev-parse', 'main') });
    project.commit({ other: 'other\n' });
    expect(await find()).toBeUndefined();
    const applied = project.commit({ a: 'a\n' });
    project.commit({ a: 'built upon\n' });
    expect(await find()).toBe(applied);
  });
});

test.each([
  ['sed -i 1s/.*/one/ lines', 'sed -i 1s/.*/other/ lines', ['lines']],
  ['sed -i 1s/.*/one/ lines', 'sed -i 9s/.*/other/ lines', []],
  ['echo more >> lines', 'rm lines', ['lines']],
  ['echo a > docs', 'mkdir docs; echo b > docs/b', ['docs']],
])('`%s` and `%s` would conflict in %j', async (first, second, files) => {
  const project = bench.project({ lines: `${[...'123456789'].join('\n')}\n` });
  const changes = [];
  for (const shell of [first, second])
    changes.push(new Change(project.api, ...Object.values(changeOf(await project.work(shell)))));
  const tip = project.commit({ other: 'other\n' });
  expect(await changes[0].conflictsWith(changes[1], async () => tip)).toEqual(files);
});
