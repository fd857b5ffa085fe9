import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { flagsOf, read, shellTasks } from '../merging/support.ts';
import { createWorld } from '../support/world.ts';

let world;
let tasks;
beforeAll(async () => {
  world = await createWorld();
  tasks = shellTasks(world);
});
afterAll(() => world.close());

const NO_REPAIRS = { 'signalbox.yaml': 'repairAttempts: 0\n' };
const commit = (file, content = file) => `echo ${content} > ${file}; git add ${file}; git commit -qm 'Write ${file}'`;
const onMending = (shell) => world.cursor.script('Your worktree is not ready', [{ shell }]);
const refusal = (id, verb) =>
  world.act(id, verb, {}).then(
    () => undefined,
    ({ info }) => info.code,
  );
const filesOn = (project) => project.git('ls-tree', '-r', '--name-only', 'main').split('\n');

/** A task with two commits, the first of which conflicts with the base. */
async function conflicting(files = NO_REPAIRS) {
  const project = await world.project({ a: 'a\n', ...files });
  const task = await tasks.work(project, `${commit('a', 'task')}; ${commit('second')}`);
  project.commit({ a: 'base\n', theirs: 'theirs\n' });
  return { project, ...task };
}

describe('an unfinished operation', () => {
  const FINISH = "sed -i '/^[<=>]/d' a; git add a; GIT_EDITOR=true git rebase --continue";

  test('goes back to the agent, and the whole work lands', async () => {
    const { project, id } = await conflicting({});
    onMending(FINISH);
    const task = await tasks.more(id, 'git rebase main');
    expect([task.status, task.runs.length, task.flags]).toEqual(['review', 3, undefined]);
    expect(world.cursor.calls().at(-1).prompt).toContain('`git rebase` stopped half-way, with conflicts in a');
    await tasks.merge(id);
    expect([read(project.path, 'a'), filesOn(project)]).toEqual(['base\ntask\n', ['a', 'second', 'theirs']]);
  });

  test('that is not mended is flagged, and is not landed, pushed or synced until it is', async () => {
    const { project, id } = await conflicting({ 'signalbox.yaml': 'repairAttempts: 1\n' });
    onMending('true');
    const task = await tasks.more(id, 'git rebase main');
    expect([task.runs.length, flagsOf(task)]).toEqual([3, [['unfinished_operation', 'a']]]);
    for (const verb of ['merge', 'push', 'sync']) expect(await refusal(id, verb)).toBe('UNFINISHED_OPERATION');
    expect((await world.cli(['task', 'show', id])).stdout).toMatch(/task resolve[\s\S]*stopped half-way/);

    // After an abort, the task must not read as undoing the base.
    onMending('git rebase --abort');
    expect(await tasks.settledAfter(id, 'resolve')).toMatchObject({ diff: { files: 2 }, conflicts: ['a'] });
    expect(filesOn(project)).toContain('theirs');
  });

  test('is cleared by a rewind, and loses no commit with its task', async () => {
    const { project, id, worktree, branch } = await conflicting();
    await tasks.more(id, 'git rebase main');
    expect((await world.act(id, 'rewind', { to: '1' })).flags).toBeUndefined();
    expect(project.git('-C', worktree, 'status')).toBe(`On branch ${branch}\nnothing to commit, working tree clean`);

    await tasks.more(id, 'git rebase main');
    await world.call('DELETE /tasks/:id', { params: { id } });
    expect(existsSync(worktree)).toBe(false);
    project.git('gc', '-q', '--prune=now');
    await world.act(id, 'restore');
    expect(project.git('-C', worktree, 'show', 'HEAD:second')).toBe('second');
    expect(await refusal(id, 'merge')).toBe('UNFINISHED_OPERATION');
  });

  test("whose files come back with a rewind can't land without its later commits", async () => {
    const { project, id } = await conflicting();
    await tasks.more(id, 'git rebase main; echo both > a');
    await world.act(id, 'rewind', { to: '1' });
    await world.act(id, 'rewind', { to: 'undo' });
    const task = await tasks.more(id, 'touch more');
    expect(flagsOf(task)).toEqual([['unfinished_operation', 'a', 'more', 'second', 'theirs']]);
    onMending('git reset -q --hard; git clean -qfd; git merge -q -X ours main');
    await tasks.settledAfter(id, 'resolve');
    await tasks.merge(id);
    expect(filesOn(project)).toEqual(['a', 'second', 'signalbox.yaml', 'theirs']);
  });
});

describe('conflict markers', () => {
  test('that a resolve leaves are named, and can be handed back', async () => {
    const { project, id } = await conflicting();
    world.cursor.script('These conflict', [{ text: 'Done.' }], [{ shell: 'echo both > a' }]);
    expect(flagsOf(await tasks.settledAfter(id, 'resolve'))).toEqual([['conflict_markers', 'a']]);
    expect(await refusal(id, 'sync')).toBe('CONFLICT_MARKERS');
    expect((await tasks.settledAfter(id, 'resolve')).flags).toBeUndefined();
    await tasks.merge(id);
    expect(read(project.path, 'a')).toBe('both\n');
  });
});

describe('HEAD', () => {
  test('on a renamed branch takes the card and the push along', async () => {
    const project = await world.project();
    const remote = join(world.root, 'remote.git');
    project.git('clone', '-q', '--bare', '.', remote);
    project.git('remote', 'add', 'origin', remote);
    const { id, branch } = await tasks.work(project, `${commit('a')}; git branch -m better-name`);
    expect(branch).toBe('better-name');
    await world.act(id, 'push', { pullRequest: false });
    expect(project.git('-C', remote, 'show', 'better-name:a')).toBe('a');
  });

  test("that lacks the branch's commits can't land until the agent is back", async () => {
    const project = await world.project(NO_REPAIRS);
    const task = await tasks.work(project, `${commit('a')}; git switch -qc other main; ${commit('b')}`);
    expect([flagsOf(task), await refusal(task.id, 'merge')]).toEqual([[['off_branch', 'a']], 'OFF_BRANCH']);
    onMending(`git switch -q ${task.branch}; git cherry-pick other`);
    expect((await tasks.settledAfter(task.id, 'resolve')).flags).toBeUndefined();
    await tasks.merge(task.id);
    expect(filesOn(project)).toEqual(expect.arrayContaining(['a', 'b']));
  });

  test('that came back without its commits has them named and kept', async () => {
    const project = await world.project(NO_REPAIRS);
    const task = await tasks.work(project, `git switch -q --detach; ${commit('lost')}; git switch -q -; touch a`);
    expect(flagsOf(task)).toEqual([['commits_left_behind', 'lost']]);
    expect(project.git('log', '--glob=refs/signalbox', '--format=%s')).toContain('Write lost');
  });

  test("a commit in the user's checkout is warned of, and the user's own commit is not", async () => {
    const project = await world.project();
    const theirs = `git -C ${project.path}`;
    world.cursor.script('Wait for the user', [{ shell: `${commit('a')}; ${theirs} status` }, { gate: 'user' }]);
    const { id } = await project.start('Wait for the user');
    await world.cursor.reached('user');
    project.commit({ mine: 'mine\n' });
    world.cursor.release('user');
    expect((await world.settled(id)).warnings).toEqual([]);
    const { warnings } = await tasks.work(project, `cd ${project.path}; ${commit('c')}`);
    const message = expect.stringContaining(`in ${project.git('rev-parse', 'main').slice(0, 7)}`);
    expect(warnings).toMatchObject([{ kind: 'base_moved_unchecked', message }]);
  });
});
