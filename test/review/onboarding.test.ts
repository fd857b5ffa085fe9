import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { Git } from '../../src/git/git.ts';
import { countingGap, describeTrial } from '../../src/onboarding/findings.ts';
import { unprotected, usesPullRequests } from '../../src/onboarding/proposal.ts';
import { PROJECTS } from '../evidence/projects.ts';
import { OFFLINE } from '../evidence/support.ts';
import { shellTasks } from '../merging/support.ts';
import { logFile } from '../night/support.ts';
import { createWorld, eventually, isRunning } from '../support/world.ts';

const { 'signalbox.yaml': _, ...SHOP } = PROJECTS.node;

let world;
beforeAll(async () => {
  world = await createWorld({ env: OFFLINE });
});
afterAll(() => world.close());

const settingsOf = async ({ id }) => (await world.call('GET /projects/:id', { params: { id } })).settings;

test('one command proposes the settings, tries them on the base, says what it found, and saves them', async () => {
  const project = await world.project({ ...SHOP, 'db/migrations/1.sql': '\n' });
  const cli = (...args) => world.cli(args, { cwd: project.path });
  const gapsOf = async (...options) =>
    (await cli('auto', 'on', ...options, '--json')).json.gaps.map(({ kind }) => kind);
  expect(await gapsOf('--merge-unchecked')).toEqual(['no_check', 'unconfined', 'no_budget']);

  const { code, stdout } = await cli('init');
  expect(code).toBe(0);
  expect(stdout).toMatch(
    /check: npm test.*ran 5 tests\.\nmain passes\.\nThe test side is 4 files in test\/.*Saved.*Not protected yet/s,
  );
  expect(await settingsOf(project)).toEqual({ check: 'npm test', protect: ['db/migrations/**'], land: 'local' });
  expect([project.git('status', '--porcelain'), readdirSync(join(world.home, 'candidates'))]).toEqual(['', []]);
  await cli('budget', '--day', '5usd');
  expect(await gapsOf('--merge')).toEqual(['unconfined']);
});

test('a red base is said and saved; a command that runs no test, a failed setup and a dry run save nothing', async () => {
  const project = await world.project({ ...SHOP, 'src/label.js': 'exports.label = () => "";\n' });
  const init = async (...args) => world.cli(['init', '--json', ...args], { cwd: project.path });
  expect((await init('--check', 'no-such-program')).json).toMatchObject({ state: 'red', saved: false });
  expect((await init('--setup', 'exit 7')).json).toMatchObject({ state: 'failed', error: { code: 'SETUP_FAILED' } });
  expect((await init('--check', 'test -n "$SIGNALBOX_PORT"', '--dry-run')).json).toMatchObject({ state: 'passed' });
  expect(await settingsOf(project)).toEqual({});
  const { code, json } = await init();
  expect([code, json.saved, json.findings[1]]).toEqual([1, true, expect.stringMatching(/main is red.*shouts a name/)]);
  const empty = await world.project();
  expect((await world.cli(['init', '--json'], { cwd: empty.path })).json.error.code).toBe('NO_SUGGESTION');
});

test("the try's pass stands for the base, so the first task does not check it again", async () => {
  const runs = logFile(world);
  const project = await world.project();
  const cli = (...args) => world.cli(args, { cwd: project.path });
  await cli('init', '--check', `echo x >> ${runs}; echo '3 passing (1ms)'`);
  await cli('project', 'set', 'checkConcurrency', '1');
  const task = await shellTasks(world).work(project, 'touch a');
  expect([task.evidence.testCount, runs.lines().length]).toEqual([{ base: 3, task: 3 }, 2]);
});

test('a slow check comes with the pace of a night, and the settings that would help', () => {
  const said = (checkMs, settings = {}) =>
    describeTrial({ checked: { passed: true }, setupMs: 0, checkMs }, 'main', settings, []).join('\n');
  expect(said(150_000)).toMatch(/about 24 landings an hour.*quickCheck.*checkConcurrency/);
  expect(said(150_000, { quickCheck: 'lint', checkConcurrency: 2, mergeConcurrency: 2 })).toMatch(
    /48 landings.*tests\.\n/,
  );
  expect(said(5000)).not.toContain('an hour');
});

test('Ctrl-C, or a try of other commands, ends the check that is being tried, and saves nothing of it', async () => {
  const project = await world.project(SHOP);
  const hang = async (name) => {
    const file = join(world.root, name);
    const cli = world.spawnCli(['init', '--check', `echo $$ > '${file}'; exec sleep 900`], { cwd: project.path });
    await eventually(() => cli.output.stdout.includes('Proposed'));
    return { ...cli, pid: await eventually(() => existsSync(file) && Number(readFileSync(file, 'utf8'))) };
  };
  const first = await hang('first');
  first.child.kill('SIGINT');
  expect(await first.done).toMatchObject({ code: 130, stdout: expect.stringContaining('The try was stopped.') });
  expect([isRunning(first.pid), await settingsOf(project)]).toEqual([false, {}]);

  const second = await hang('second');
  expect((await world.cli(['init', '--check', 'true'], { cwd: project.path })).code).toBe(0);
  expect([isRunning(second.pid), (await settingsOf(project)).check]).toEqual([false, 'true']);
  expect(readdirSync(join(world.home, 'candidates'))).toEqual([]);
  await second.done;
});

test("pull requests are proposed only where the user's own commits came through them", async () => {
  const { path, git } = world.repository();
  const uses = () => usesPullRequests(new Git(path, world.env), 'HEAD');
  for (const number of [1, 2, 3])
    git('commit', '--allow-empty', '--author=Other <other@example.invalid>', '-m', `Fix (#${number})`);
  expect(await uses()).toBe(false);
  for (const number of [4, 5]) git('commit', '--allow-empty', '-m', `Fix (#${number})`);
  expect(await uses()).toBe(true);
});

test('go test is proposed with its tests counted, and a count of packages is said to be a gap', async () => {
  const project = await world.project({ 'go.mod': 'module shop\n' });
  const { json } = await world.cli(['init', '--json', '--setup', 'exit 1'], { cwd: project.path });
  expect(json.proposed.check).toBe('go test -v ./...');
  expect(countingGap({ packages: 3 }).message).toContain('Run `go test` with `-v`');
  expect(countingGap({ packages: 3, ran: 40 })).toBeUndefined();
});

test('workflows and migrations are to be protected, unless they are already, or are fixtures', () => {
  const paths = ['.github/workflows/ci.yml', '.gitlab-ci.yml', 'app/migrations/1.py', 'test/migrations/1.py', 'a.js'];
  const isTest = (path) => path.startsWith('test/');
  expect(unprotected(paths, { protect: ['.github'] }, isTest)).toEqual(['.gitlab-ci.yml', 'app/migrations/**']);
});
