import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { gate } from '../support/model-api.ts';
import { createWorld } from '../support/world.ts';
import { reaches } from './support.ts';

/** Refuses a broken file, a conflict marker, and two parts that can't be together. */
const CHECK = `! grep -rqsE '^(BROKEN|<<<<<<<)' src && ! { test -f src/left && test -f src/right; }`;

test('thirty tasks on three providers each end where they should, and every commit passes the check', async (context) => {
  const world = await createWorld();
  context.onTestFinished(() => world.close());
  const project = await world.project({
    'signalbox.yaml': `check: ${JSON.stringify(CHECK)}\nrepairAttempts: 1\n`,
    'src/shared': 'start\n',
  });
  const agent = await world.acp('scripted');
  await world.call('PATCH /settings', { body: { rateLimitWaitSeconds: 0.5 } });
  await world.call('PUT /setup/:name-config', { params: { name: 'claude' }, body: { concurrency: 1 } });

  const tasks = {};
  const write = (name, content = `${name}\n`) => ({ write: `src/${name}`, content });
  async function add(name, model, { steps = [write(name)], later = [], after = [], ...fields } = {}) {
    const prompt = `Build <${name}>`;
    if (model === 'sonnet') world.api.script(prompt, steps);
    else (model === 'cursor' ? world.cursor : agent).script(prompt, steps, ...later);
    tasks[name] = await project.add(prompt, { model, dependsOn: after.map((other) => tasks[other].id), ...fields });
  }
  const bash = (command) => ({ tool: 'Bash', input: { command } });

  // Two pairs that start from the same commit: one conflicts, and the other passes alone and fails together.
  const together = { gate: 'together' };
  await add('first', 'cursor', { steps: [write('shared', 'first\n'), together], priority: 9 });
  await add('second', 'scripted', { steps: [write('shared', 'second\n'), { gate: 'conflict' }], priority: 9 });
  await add('left', 'cursor', { steps: [write('left'), together], priority: 9 });
  await add('right', 'scripted', { steps: [write('right'), { gate: 'conflict' }], priority: 9 });
  agent.script('These conflict', [write('shared', 'first\nsecond\n')]);
  agent.script('is now merged into your files', [{ shell: 'mv src/right src/right-too' }]);

  await add('repaired', 'cursor', { steps: [write('repaired', 'BROKEN\n')] });
  world.cursor.script("The project's check", [write('repaired')]);
  await add('hopeless', 'scripted', { steps: [write('hopeless', 'BROKEN\n')] });
  await add('stranded', 'cursor', { after: ['hopeless'] });
  await add('config', 'cursor', { steps: [{ shell: 'echo "setup: ls" >> signalbox.yaml' }] });
  await add('limited', 'cursor', { steps: [{ stderr: 'Too Many Requests', exit: 1 }], later: [[write('limited')]] });
  const midTurn = gate();
  await add('a', 'sonnet', { steps: [bash('echo a > src/a'), { text: 'Done.', hold: midTurn }] });
  await add('b', 'scripted');
  await add('c', 'sonnet', { steps: [bash('cat src/a src/b > src/c')], after: ['a', 'b'] });
  await add('d', 'sonnet', { steps: [bash('echo d > src/d')], after: ['limited'] });
  for (let n = 0; n < 17; n++)
    await add(`part${n}`, n % 2 ? 'cursor' : 'scripted', { after: n % 3 === 2 ? [`part${n - 1}`] : [] });
  expect(Object.keys(tasks)).toHaveLength(30);

  const on = await world.cli(['auto', 'on', '--concurrency', '4', '--merge', '--json'], { cwd: project.path });
  expect(on.json).toMatchObject({ on: true, merge: true, concurrency: 4 });
  await Promise.all([world.cursor.reached('together'), agent.reached('conflict')]);
  for (const name of ['first', 'second', 'left', 'right'])
    await world.until(tasks[name].id, ({ phase }) => phase === 'agent');
  expect((await world.task(tasks.b.id)).holdReason).toBe('Waits its turn: auto mode runs 4 at a time.');
  world.cursor.release('together');
  await Promise.all([reaches(world, tasks.first, 'done'), reaches(world, tasks.left, 'done')]);
  agent.release('conflict');

  await midTurn.reached;
  await reaches(world, tasks.b, 'done');
  expect(await world.task(tasks.c.id)).toMatchObject({
    status: 'backlog',
    holdReason: `Waits for ${tasks.a.id} to land.`,
  });
  await world.restart();
  midTurn.release();

  const expected = { hopeless: 'failed', stranded: 'backlog', config: 'review' };
  for (const [name, task] of Object.entries(tasks)) await reaches(world, task, expected[name] ?? 'done');
  await world.until(tasks.config.id, ({ error }) => error?.code === 'NEEDS_A_PERSON');
  const ended = Object.fromEntries(
    await Promise.all(Object.entries(tasks).map(async ([name, { id }]) => [name, await world.task(id)])),
  );
  const runCounts = { second: 2, right: 2, repaired: 2, hopeless: 2, limited: 2, stranded: 0 };
  for (const [name, { runs }] of Object.entries(ended)) expect(runs.length, name).toBe(runCounts[name] ?? 1);
  expect(ended.hopeless.error.code).toBe('CHECK_FAILED');
  expect(ended.stranded.holdReason).toContain(`${tasks.hopeless.id} failed`);
  expect(ended.limited.runs[0].error.code).toBe('CURSOR_RATE_LIMITED');
  expect(await world.events(tasks.config.id, 'error')).toHaveLength(1);
  expect(project.git('show', 'main:src/shared')).toBe('first\nsecond');
  expect(project.git('show', 'main:src/c')).toBe('a\nb');

  const runs = Object.values(ended).flatMap((task) => task.runs);
  const mostAtOnce = (some) =>
    Math.max(...some.map(({ startedAt: at }) => some.filter((run) => run.startedAt <= at && at < run.endedAt).length));
  expect(new Set(runs.map(({ provider }) => provider))).toEqual(new Set(['claude', 'cursor', 'scripted']));
  expect(mostAtOnce(runs)).toBe(4);
  expect(mostAtOnce(runs.filter(({ provider }) => provider === 'claude'))).toBe(1);
  for (const { dependsOn, baseCommit } of Object.values(ended).filter((task) => task.status === 'done'))
    for (const { landed } of Object.values(ended).filter(({ id }) => dependsOn.includes(id)))
      expect(project.git('merge-base', landed.commit, baseCommit)).toBe(landed.commit);

  const commits = project.git('rev-list', 'main').split('\n');
  expect(commits).toHaveLength(1 + 27);
  expect(project.git('status', '--porcelain')).toBe('');
  const copy = join(world.root, 'copy');
  project.git('clone', '-q', '.', copy);
  for (const commit of commits) {
    project.git('-C', copy, 'checkout', '-q', commit);
    execFileSync('sh', ['-c', CHECK], { cwd: copy, env: world.env });
  }
}, 360_000);
