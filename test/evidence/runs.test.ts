import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { describeEvidence } from '../../src/contracts/evidence-text.ts';
import { autoOf, reaches, says, setAuto } from '../auto/support.ts';
import { shellTasks } from '../merging/support.ts';
import { createWorld, eventually } from '../support/world.ts';
import { outcomeOf, promptFor } from './support.ts';

let world;
let tasks;
let logs = 0;
beforeAll(async () => {
  world = await createWorld();
  tasks = shellTasks(world);
});
afterAll(() => world.close());

const FAILS_IF_WRONG = 'test ! -e wrong || { echo "not ok 1 - adds up"; exit 1; }';

/** A project whose check is `script`, and notes whether each run was in a task's worktree or a clean one. */
async function logged(script, files = {}, settings = '') {
  const log = join(world.root, `runs-${++logs}`);
  const project = await world.project({
    'signalbox.yaml': `check: sh check.sh\n${settings}`,
    'check.sh': `case $PWD in */worktrees/*) echo own;; *) echo clean;; esac >> ${log}\n${script}\n`,
    ...files,
  });
  return { ...project, runs: () => (existsSync(log) ? readFileSync(log, 'utf8').trim().split('\n') : []) };
}

test('the base is checked once for all tasks, and no tree is checked twice in a clean worktree', async () => {
  const project = await logged('echo "3 passing (1ms)"');
  const [first, second] = await Promise.all(['a', 'b'].map((name) => tasks.work(project, `touch ${name}`)));
  expect(project.runs().sort()).toEqual(['clean', 'own', 'own']);
  expect(first.evidence).toEqual({ baseTests: 'unchanged', newTests: 'none', testCount: { base: 3, task: 3 } });

  // Its own pass is not trusted for the landing, whose result then serves the next task as its base's.
  await tasks.merge(first.id);
  await tasks.work(project, 'touch c');
  expect(project.runs().slice(3)).toEqual(['clean', 'own']);
  await tasks.settledAfter(first.id, 'revert');
  expect(project.runs()).toHaveLength(5);

  // Another environment may give another answer.
  await tasks.merge(second.id);
  await tasks.settledAfter(second.id, 'revert', { env: { ...world.env, FEATURE: 'on' } });
  expect(project.runs()).toHaveLength(7);
});

test('a full check that fails while the evidence is gathered counts, though the quick one passed', async () => {
  const project = await logged(
    FAILS_IF_WRONG,
    { 'test/a.txt': 'a' },
    'quickCheck: "true"\nrepairAttempts: 0\ncheckRetries: 0\n',
  );
  expect(await tasks.work(project, 'touch wrong; echo b > test/a.txt')).toMatchObject({
    status: 'failed',
    check: 'failed',
    error: { message: 'The check `sh check.sh` failed. Failing: adds up. The work is kept.' },
  });
  // The base's tests, the task's own files, and the base.
  expect(project.runs()).toHaveLength(3);
});

test('a full check that passes while the evidence is gathered takes the place of the quick one', async () => {
  const project = await logged(
    'cmp code test/expected',
    { code: 'a\n', 'test/expected': 'a\n' },
    'quickCheck: "true"\n',
  );
  const { checkResult, flags } = await tasks.work(project, 'echo b | tee code > test/expected');
  expect([checkResult.command, checkResult.quick, flags[0].kind]).toEqual(['sh check.sh', undefined, 'tests_weakened']);
});

test('a quick check gives the feedback, and the full check gates the landing', async () => {
  const project = await logged('test ! -e wrong', {}, 'quickCheck: test ! -e untidy\nrepairAttempts: 0\n');
  expect((await tasks.work(project, 'touch untidy')).status).toBe('failed');
  const task = await tasks.work(project, 'touch wrong');
  expect(task).toMatchObject({ status: 'review', check: 'passed', checkResult: { quick: true } });
  expect(project.runs()).toEqual([]);
  expect(await tasks.merge(task.id)).toMatchObject({
    status: 'review',
    check: 'failed',
    error: { code: 'CHECK_FAILED' },
  });
});

test('files that failed in the merge queue are not queued again on a quick pass, until the agent changes them', async () => {
  const project = await logged(FAILS_IF_WRONG, {}, 'quickCheck: "true"\ncheckRetries: 0\n');
  const task = await tasks.work(project, 'touch wrong');
  project.commit({ other: '' });
  await setAuto(world, project, { on: true, merge: true, resolveAttempts: 2 });
  expect(await says(world, task, /the agent had 2 attempts/)).toMatchObject({
    check: 'failed',
    error: { code: 'CHECK_FAILED', message: expect.stringContaining('Failing: adds up.') },
  });
  // The merged files, and the base.
  expect(project.runs()).toHaveLength(2);
  await tasks.more(task.id, 'mv wrong right');
  await reaches(world, task, 'done');
});

test("after only a quick check, the base's tests are counted from their own run, and again for the landing", async () => {
  const project = await logged('echo "$(ls test | wc -l) passing (1ms)"', { 'test/a': '' }, 'quickCheck: "true"\n');
  const task = await tasks.work(project, 'echo b > test/b');
  expect(describeEvidence(task.evidence)).toMatch(/^The 1 existing test passes\./);
  project.commit({ 'test/c': '' });
  await setAuto(world, project, { on: true, merge: true });
  expect(describeEvidence((await reaches(world, task, 'done')).evidence)).toMatch(/^The 2 existing tests pass\./);
});

test('a failed check is rerun before the agent is asked, and its flaky tests are listed', async () => {
  const mark = join(world.root, 'has-failed');
  const project = await logged(`test -e ${mark} && exit; touch ${mark}; echo "not ok 1 - takes its time"; exit 1`);
  expect(await tasks.work(project, 'touch a')).toMatchObject({
    status: 'review',
    runs: [{}],
    evidence: { flaky: true, flakyTests: ['takes its time'] },
  });
  const { flakyTests } = await world.call('GET /insights', { query: { projectId: project.id } });
  expect(flakyTests).toMatchObject([{ name: 'takes its time', times: 1 }]);
  expect((await world.cli(['insights'], { cwd: project.path })).stdout).toContain('takes its time');
});

test('a rerun for a landing does not pass on what the failed run left behind', async () => {
  const project = await logged('test ! -e a || test -e made || { touch made; exit 1; }');
  const { id } = await tasks.work(project, 'touch a');
  expect((await tasks.merge(id)).error.code).toBe('CHECK_FAILED');
});

test('without reruns a failure counts at once, and a later pass on the same files is flaky', async () => {
  const mark = join(world.root, 'is-mended');
  const project = await logged(`test ! -e a || test -e ${mark}`, {}, 'checkRetries: 0\nrepairAttempts: 0\n');
  const { id, status } = await tasks.work(project, 'touch a');
  expect([status, ...project.runs()]).toEqual(['failed', 'own', 'clean']);
  writeFileSync(mark, '');
  expect((await tasks.settledAfter(id, 'check')).evidence.flaky).toBe(true);
});

test('what could not be found out is unknown, and holds', async () => {
  const project = await logged('true', { 'test/a.txt': 'a' }, 'setup: test ! -e needs-b || test -e test/b.txt\n');
  await setAuto(world, project, { on: true, merge: true });
  const task = await project.add(promptFor(world, {}, { 'needs-b': '', 'test/b.txt': 'b' }));
  expect(await outcomeOf(world, task)).toMatchObject({
    status: 'review',
    evidence: { baseTests: 'unknown' },
    flags: [{ kind: 'tests_unknown', message: expect.stringContaining('setup') }],
  });
});

test('gathering goes on through a restart, and a stop leaves the evidence unknown until it is asked for again', async () => {
  const gate = join(world.root, 'gate');
  const project = await logged(`case $PWD in */worktrees/*) ;; *) until test -e ${gate}; do sleep 0.05; done;; esac`);
  const { id } = await project.start(promptFor(world, {}, { a: '' }));
  await eventually(() => project.runs().includes('clean'));
  await world.restart();
  expect(await world.task(id)).toMatchObject({ status: 'running', phase: 'check' });
  expect(await world.act(id, 'stop')).toMatchObject({ status: 'stopped', evidence: { baseTests: 'unknown' } });
  writeFileSync(gate, '');
  expect((await tasks.more(id, 'true')).evidence.baseTests).toBe('unchanged');
});

test('on a red base, tasks of auto mode wait without repairs, and go on once a task has fixed it', async () => {
  const project = await logged('! grep BROKEN state', { state: 'BROKEN\n' }, 'checkRetries: 0\n');
  const waiting = [];
  for (const name of ['a', 'b']) waiting.push(await project.add(promptFor(world, {}, { [name]: '' })));
  await setAuto(world, project, { on: true, merge: true, failureLimit: 1 });
  for (const task of waiting)
    expect(await reaches(world, task, 'waiting')).toMatchObject({
      waitingFor: 'base',
      runs: [{}],
      hold: { kind: 'red_base' },
    });
  expect(project.runs().sort()).toEqual(['clean', 'own', 'own']);
  const { paused, redBases } = await autoOf(world, project);
  expect(paused).toBeUndefined();
  expect(redBases).toMatchObject([
    { summary: expect.stringContaining('2 tasks wait'), actions: [{ type: 'fix_base' }] },
  ]);

  // A base that moves and is still red is checked once more, and changes nothing.
  await world.restart();
  project.commit({ other: '' });
  await eventually(() => project.runs().length === 4);
  for (const task of waiting) await reaches(world, task, 'waiting');

  world.cursor.script('Make the check pass on main', [{ write: 'state', content: 'fine\n' }]);
  const fixer = (await world.cli(['task', 'fix-base', waiting[0].id, '--json'])).json;
  expect(fixer.prompt).toContain('BROKEN');
  for (const task of [fixer, ...waiting]) expect((await reaches(world, task, 'done')).runs).toHaveLength(1);
  expect((await autoOf(world, project)).redBases).toBeUndefined();
});

test('a task that passed waits if the base turns red before it lands', async () => {
  const project = await logged('! grep BROKEN state', { state: 'fine\n' });
  const task = await tasks.work(project, 'touch a');
  project.commit({ state: 'BROKEN\n' });
  await setAuto(world, project, { on: true, merge: true });
  expect((await reaches(world, task, 'waiting')).waitingFor).toBe('base');
  project.commit({ state: 'mended\n' });
  expect((await reaches(world, task, 'done')).runs).toHaveLength(1);
});

test('a task started by hand on a red base is repaired, and its agent is told', async () => {
  const project = await logged('! grep BROKEN state', { state: 'BROKEN\n' }, 'repairAttempts: 1\n');
  expect(await tasks.work(project, 'touch a')).toMatchObject({
    status: 'failed',
    runs: [{}, {}],
    checkResult: { baseFails: true },
  });
  expect(world.cursor.calls().at(-1).prompt).toContain('The base branch fails this check too');
});
