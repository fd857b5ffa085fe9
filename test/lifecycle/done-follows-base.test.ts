/** @module-tag long */
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { reaches } from '../auto/support.ts';
import { writeFiles } from '../support/scratch.ts';
import { createWorld } from '../support/world.ts';
import { createGate, filesOn, kindsOf, lifecycleTasks } from './support.ts';

let world;
let tasks;
beforeAll(async () => {
  world = await createWorld();
  tasks = lifecycleTasks(world);
});
afterAll(() => world.close());

const statusOf = (project, task) => expect.poll(async () => (await tasks.card(project, task)).status);

describe('landing', () => {
  test('a landed task that is asked a question is done again, and its dependents go on', async () => {
    const project = await tasks.checkedProject();
    const task = await tasks.land(project, 'echo a > a');
    expect(await tasks.more(task.id, 'cat a')).toMatchObject({
      status: 'done',
      landed: { commit: task.landed.commit },
    });
    expect(await tasks.changedPaths(task)).toEqual(['a']);
    expect(await tasks.work(project, 'cp a b', { dependsOn: [task.id] })).toMatchObject({ diff: { files: 1 } });

    expect(await tasks.settledAfter(task.id, 'revert')).toMatchObject({ status: 'review' });
    expect(filesOn(project)).not.toContain('a');
  });

  test.each(['merge', 'rebase', 'squash'])(
    'a reverted task lands whole again after a fix, with the %s strategy',
    async (strategy) => {
      const project = await world.project();
      const commit = (name) => `echo ${name} > ${name}; git add -A; git commit -qm ${name}`;
      const { id } = await tasks.land(project, commit('first'), {}, { strategy });
      await tasks.settledAfter(id, 'revert');
      await tasks.more(id, commit('fix'));
      expect(await tasks.merge(id, { strategy })).toMatchObject({ status: 'done' });
      expect(filesOn(project)).toEqual(['README.md', 'first', 'fix']);
    },
  );

  test('an edit made in the merge queue is not shown as landed, and holds the clean-up', async () => {
    const gate = createGate(world);
    const project = await tasks.checkedProject(gate.command);
    const task = await tasks.work(project, 'echo a > a');
    gate.close();
    await world.act(task.id, 'merge');
    await gate.reached();
    writeFiles(task.worktree, { 'late.txt': 'late\n' });
    gate.open();
    await reaches(world, task, 'done');
    const done = await tasks.cleanedUp(task.id);

    expect(filesOn(project)).toEqual(['README.md', 'a']);
    expect(done).toMatchObject({ status: 'done', diff: { files: 1 } });
    expect(await tasks.changedPaths(task)).toEqual(['a']);
    expect(done.warnings).toContainEqual(
      expect.objectContaining({ kind: 'clean_up_held', message: expect.stringContaining('late.txt') }),
    );
    await tasks.more(task.id, 'true');
    expect(await tasks.changedPaths(task)).toEqual(['late.txt']);
  });

  test.each([
    ['the queue', (_, { id }) => world.act(id, 'merge')],
    ['git merge', (project, { branch }) => project.git('merge', '-q', branch)],
  ])('a task that lands by %s with a message unread says so', async (how, land) => {
    const project = await world.project();
    world.cursor.script(`Before ${how}`, [{ shell: 'echo a > a; git add a; git commit -qm a' }, { gate: how }]);
    const { id } = await project.start(`Before ${how}`);
    await world.cursor.reached(how);
    await world.act(id, 'send', { message: 'One more thing' });
    await world.act(id, 'stop');
    await land(project, await world.settled(id));
    await statusOf(project, { id }).toBe('done');
    expect(kindsOf(await tasks.cleanedUp(id))).toContain('unread_messages');
  });

  test('landing by the queue and by git merge leave the same card', async () => {
    const project = await tasks.checkedProject();
    // One warning is about how the task started, and one about its model.
    writeFiles(project.path, { 'README.md': 'Not committed\n' });
    const work = async (name) => {
      const shell = `echo x > ${name}; git add -A; git commit -qm ${name}`;
      const { id } = await tasks.work(project, shell, { model: 'cursor:retired' });
      return world.until(id, (task) => kindsOf(task).includes('uncommitted_changes'));
    };
    const [queued, byHand] = [await work('queued'), await work('by-hand')];
    await tasks.merge(queued.id);
    await tasks.card(project, byHand);
    project.git('merge', '-q', '--no-edit', byHand.branch);
    await statusOf(project, byHand).toBe('done');

    const cardOf = async ({ id }) => {
      const task = await tasks.cleanedUp(id);
      const { status, check, diff, error, behind, conflicts, holdReason, worktree } = task;
      return { status, check, diff, error, behind, conflicts, holdReason, worktree, warnings: kindsOf(task) };
    };
    expect(await cardOf(byHand)).toEqual(await cardOf(queued));
    expect((await cardOf(queued)).warnings).toContain('model_selection');
  });
});

describe('when the base changes by hand', () => {
  test.each(['while the server looks on', 'while the server is down'])(
    'reverting a landed commit after a rebase returns only its task to review, %s',
    async (when) => {
      const project = await world.project();
      project.git('switch', '-qc', 'upstream');
      project.commit({ theirs: 'theirs\n' });
      project.git('switch', '-q', 'main');
      const a = await tasks.land(project, 'echo a > a');
      const b = await tasks.land(project, 'echo b > b');
      const isDown = when.endsWith('down');
      if (isDown) await world.killServer();
      project.git('rebase', '-q', 'upstream');
      if (!isDown) expect(await tasks.card(project, a)).toMatchObject({ status: 'done' });
      project.git('revert', '--no-edit', 'main~1');
      if (isDown) await world.start();

      await statusOf(project, a).toBe('review');
      expect(await tasks.card(project, b)).toMatchObject({ status: 'done' });
    },
  );

  test('a task that a reset dropped returns to review, although another lands during a slow look', async () => {
    const project = await world.project();
    const start = project.git('rev-parse', 'main');
    const next = await tasks.work(project, 'echo next > next');
    const dropped = await tasks.land(project, 'echo dropped > dropped');
    const slow = await tasks.work(project, 'echo other > other');
    // Git can't read this worktree until the gate opens.
    const gate = createGate(world);
    project.git('config', 'filter.slow.clean', `${gate.command}; cat`);
    writeFiles(project.path, { '.git/info/attributes': 'slow filter=slow\n' });
    gate.close();
    writeFiles(slow.worktree, { slow: 'slow\n' });
    const look = tasks.changedPaths(slow);
    await gate.reached();
    project.commit({ later: 'later\n' });
    await tasks.card(project, slow);

    project.git('reset', '-q', '--hard', start);
    await world.act(next.id, 'merge');
    await expect.poll(() => filesOn(project)).toContain('next');
    await expect.poll(async () => (await world.events(next.id, 'status')).at(-1).status).toBe('done');
    gate.open();
    await look;
    await statusOf(project, dropped).toBe('review');
  });

  test('removing all its files returns a task to review, and it can land again', async () => {
    const project = await world.project();
    const task = await tasks.land(project, 'echo a > a; echo b > b');
    project.commit({ unrelated: 'unrelated\n' });
    project.git('rm', '-q', 'a', 'b');
    project.git('commit', '-qm', 'Back that out');
    await statusOf(project, task).toBe('review');
    expect(kindsOf(await world.task(task.id))).toContain('left_base');

    expect(kindsOf(await tasks.merge(task.id))).not.toContain('left_base');
    expect(filesOn(project)).toEqual(['README.md', 'a', 'b', 'unrelated']);
  });
});
