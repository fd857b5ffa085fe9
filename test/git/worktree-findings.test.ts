import { describe, expect, test } from 'vitest';
import { addHook, flagsOf } from '../merging/support.ts';
import { setUpWorkbench } from '../support/workbench.ts';

const bench = setUpWorkbench();
const commit = (file, content = file) => `echo ${content} > ${file}; git add ${file}; git commit -qm 'Write ${file}'`;

test.each([
  ['git rebase main', 'git rebase'],
  ['git merge main', 'git merge'],
  ['git cherry-pick main', 'git cherry-pick'],
  ['git revert --no-commit HEAD', 'git revert'],
  ['git format-patch -1 --stdout main | git am', 'git am'],
  ['git bisect start HEAD HEAD~2', 'git bisect'],
  ['git diff main~ main | git apply --3way', 'unmerged paths: a'],
])('`%s` that stops half-way is named, and a restore ends it', async (shell, said) => {
  const project = bench.project({ a: 'a\n' });
  const task = await project.work(`${commit('a', 'task')}; ${commit('second')}`);
  const { snapshot } = task;
  project.commit({ a: 'base\n', theirs: 'theirs\n' });
  const { flags } = await task.work(shell);
  expect(flags).toMatchObject([{ kind: 'unfinished_operation', message: expect.stringContaining(said) }]);
  await task.restore(snapshot);
  expect(project.git('-C', task.worktree, 'status')).toMatch(/^On branch \S+\nnothing to commit/);
});

test('conflict markers count in any style, unless the base had them or an attribute allows them', async () => {
  const old = '<<<<<<< ours\n=======\n>>>>>>> theirs\n';
  const project = bench.project({ '.gitattributes': 'half -diff\n', old, moved: `${old}moved\n` });
  const task = await project.work(String.raw`echo more >> old; git mv moved renamed; printf 'Title\n=======\n' > doc.md
    printf 'a\r\n>>>>>>> Stashed changes\r\n' > half; printf '<<<<<<<\n||||||| base\n' > fixture`);
  expect(flagsOf(task)).toEqual([['conflict_markers', 'fixture', 'half']]);
  expect(flagsOf(await task.work('echo a > half; echo "fixture conflict-marker-size=32" > .gitattributes'))).toEqual(
    [],
  );
});

describe('HEAD', () => {
  test('that went ahead of the branch is put back on it', async () => {
    const project = bench.project();
    const { worktree, branch, flags } = await project.work(`git switch -q --detach; ${commit('a')}`);
    expect([flags, project.git('-C', worktree, 'branch', '--show-current')]).toEqual([[], branch]);
    expect(project.git('show', `${branch}:a`)).toBe('a');
  });

  test('on a branch with no commit is off its branch', async () => {
    const task = await bench.project().work(`${commit('a')}; git switch -q --orphan empty`);
    expect(task.flags[0].kind).toBe('off_branch');
  });

  test('on the base, with a commit, is warned of, and the base is freed', async () => {
    const project = bench.project();
    project.git('switch', '-qc', 'mine');
    for (const first of ['true', commit('own')]) {
      const task = await project.work(`${first}; git switch -q main; ${commit('a', '$$')}`);
      expect(task.warnings).toMatchObject([{ kind: 'base_moved_unchecked' }]);
      expect(project.git('worktree', 'list')).not.toContain('[main]');
    }
  });

  test.each([
    ['cherry-pick', (theirs) => `${commit('b')}; git -C ${theirs} cherry-pick $(git rev-parse HEAD)`],
    ['revert', (theirs) => `git -C ${theirs} revert --no-edit HEAD`],
  ])("a %s in the user's checkout is warned of", async (_, shell) => {
    const project = bench.project();
    project.commit({ mine: 'mine\n' });
    const { warnings } = await project.work(shell(project.path));
    const message = expect.stringContaining(`in ${project.git('rev-parse', 'main').slice(0, 7)}`);
    expect(warnings).toMatchObject([{ kind: 'base_moved_unchecked', message }]);
  });
});

test.each([
  ['a merge that keeps one side', 'git merge -q -s ours main', [['undoes_base', 'later']]],
  ['a reset to an older commit', 'git reset -q --hard HEAD~2 && touch own', [['undoes_base', 'earlier']]],
  ['a real merge', 'git merge -q main', []],
  ['a rebase', 'git rebase -q main', []],
  ['removing a file that it started with', 'git rebase -q main && git rm -q earlier', []],
])('what %s undoes is named', async (_, shell, flags) => {
  const project = bench.project();
  project.commit({ earlier: 'earlier\n' });
  const task = await project.work('touch own; git add -A; git commit -qm own');
  project.commit({ later: 'later\n' });
  expect(flagsOf(await task.work(shell))).toEqual(flags);
});

describe('work that git status does not show', () => {
  test('a stash is named though its branch had that name only for a while', async () => {
    const task = await bench.project().work('git branch -m one; touch a; git stash -qu; git branch -m two; touch b');
    expect(flagsOf(task)).toEqual([['stash_left', 'a']]);
  });

  test("edits to assume-unchanged and skip-worktree files are the task's", async () => {
    const hide = 'git update-index --assume-unchanged a; git update-index --skip-worktree b';
    const task = await bench.project({ a: 'a\n', b: 'b\n' }).work(`${hide}; echo 1 > a; echo 2 > b`);
    expect(task.files).toEqual(['a', 'b']);
  });

  test('edits in a submodule, and a nested repository, are flagged with their files', async () => {
    const [project, library] = [bench.project(), bench.project({ 'lib.txt': 'one\n' })];
    project.git('-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', library.path, 'lib');
    project.git('commit', '-qm', 'Add a library');
    const nest = 'git init -q new; touch new/x; git init -q old; git -C old commit -q --allow-empty -m Old';
    expect(flagsOf(await project.work(`touch a; echo two > lib/lib.txt; ${nest}`))).toEqual([
      ['nested_repository', 'old'],
      ['unsaved_work', 'lib/lib.txt', 'new/x'],
    ]);
  });
});

describe('what setup and the check change', () => {
  test("is the task's once the agent changes it", async () => {
    const project = bench.project({ lock: 'old\n' }, { setup: 'echo new > lock; touch made', check: 'touch report' });
    expect((await project.work('echo more >> lock')).files).toEqual(['lock']);
  });

  test("is flagged if it is the check's edit to a tracked file that the agent left alone", async () => {
    const project = bench.project({ own: 'own\n', other: 'ugly\n' }, { check: 'sed -i s/ugly/neat/ o*' });
    const task = await project.work('echo ugly > own');
    expect(flagsOf(task)).toEqual([['check_edits', 'other']]);
    expect(flagsOf(await task.work('echo more >> other'))).toEqual([]);
  });
});

test("the agent's sparse checkout ends before the check", async () => {
  const files = { 'tests/run': 'grep good src/a\n', 'src/a': 'good\n' };
  const task = await bench
    .project(files, { check: 'sh tests/run' })
    .work('git sparse-checkout set src; echo b > src/b');
  expect([task.checked.passed, task.files]).toEqual([true, ['src/b']]);
});

test('a post-checkout hook that fails gives a warning with its output', async () => {
  const project = bench.project();
  addHook(project, 'post-checkout', 'echo no tools; exit 1');
  expect((await project.work('touch a')).warnings).toMatchObject([
    { message: 'The post-checkout hook failed. no tools' },
  ]);
});
