/** @module-tag long */
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { installGitHub, REVIEWED } from '../support/gh/index.ts';
import { createWorld, eventually } from '../support/world.ts';

let world;
beforeAll(async () => {
  world = await createWorld();
});
afterAll(() => world.close());

async function setUp(files?) {
  const project = await world.project(files);
  const cli = (...args) => world.cli(args, { cwd: project.path, env: { GH_TOKEN: 'from-this-shell' } });
  return { project, cli, github: installGitHub(world, project) };
}
const writes = (prompt, path, content = `${prompt}\n`) => world.cursor.script(prompt, [{ write: path, content }]);
const codeOf = (request) =>
  request.then(
    () => 'no refusal',
    (error) => error.info.code,
  );
const lastPrompt = () => world.cursor.calls().at(-1).prompt;

test('issues are listed in pages and imported once, with their dependencies', async () => {
  const { project, github, cli } = await setUp();
  const issues = Array.from({ length: 130 }, (_, index) => ({
    number: index + 1,
    title: `Bug ${index % 2}`,
    body: 'x'.repeat(20_000),
  }));
  Object.assign(issues[1], { body: 'Blocked by #1 and #999.', labels: [{ name: 'a, b' }] });
  github.change({ issues });
  const imported = (await cli('github', 'import', '#1', '--json')).json;
  expect(imported).toMatchObject([{ title: 'Bug 0', prompt: expect.stringContaining('acme/app/issues/1') }]);
  expect(github.calls()).toMatchObject([{ command: 'issue view', token: 'from-this-shell' }]);

  const params = { id: project.id };
  const page = (query) => world.call('GET /projects/:id/github/issues', { params, query });
  expect(await page({ limit: 2, search: 'Bug' })).toMatchObject({
    more: true,
    issues: [{ number: 130 }, { number: 129 }],
  });
  expect(await page({ offset: 129 })).toMatchObject({ more: false, issues: [{ number: 1, taskId: imported[0].id }] });

  const { tasks, warnings } = await world.call('POST /projects/:id/github/issues', { params });
  expect(tasks).toHaveLength(129);
  expect(tasks[0]).toMatchObject({ dependsOn: [imported[0].id], labels: ['a, b'] });
  expect(warnings).toEqual([expect.stringMatching(/^#2: .*999/)]);
  github.change({ issues: issues.map((issue) => ({ ...issue, title: 'Renamed' })) });
  expect((await world.call('POST /projects/:id/github/issues', { params })).tasks).toEqual([]);

  github.change({ failure: { message: 'To get started with GitHub CLI, please run: gh auth login', code: 4 } });
  expect(await codeOf(page({}))).toBe('GH_NOT_AUTHENTICATED');
});

test('a task is pushed with hooks, gets its feedback once, and is done when its pull request merges', async () => {
  const { project, github, cli } = await setUp();
  world.cursor.script('Total the cart', [{ write: 'cart.js', content: 'total\n' }, { text: 'In $(cents).' }]);
  const { id, branch } = await project.run('--web `Total the cart`\n\nFor a private reason.');
  const dependent = await project.start('Follow up', { dependsOn: [id] });
  const hook = join(project.path, '.git/hooks/pre-commit');
  writeFileSync(hook, '#!/bin/sh\necho "lint says no"; exit 1\n', { mode: 0o755 });
  expect(await codeOf(world.act(id, 'push'))).toBe('COMMIT_REFUSED');
  expect((await world.task(id)).error.output).toBe('lint says no');
  expect(github.git('acme', 'branch', '--list', branch)).toBe('');
  rmSync(hook);

  const pushed = (await cli('task', 'push', id, '--draft', '--json')).json;
  expect(pushed).toMatchObject({
    status: 'review',
    pushed: { current: true },
    pullRequest: { state: 'open', draft: true },
  });
  expect(pushed.error).toBeUndefined();
  const { number } = pushed.pullRequest;
  expect(github.pull(number)).toMatchObject({
    title: '--web `Total the cart`',
    body: 'In $(cents).',
    headRefName: branch,
  });
  expect(github.git('acme', 'log', '-1', '--format=%an %cn %H', branch)).toBe(`Test Test ${pushed.pushed.commit}`);

  const inline = Array.from({ length: 101 }, (_, index) => ({
    ...REVIEWED.inline[0],
    id: index,
    body: `Line note ${index}`,
  }));
  github.changePull(number, { ...REVIEWED, inline });
  github.change({ logs: { 77: 'test\tRun\t2025-01-01T00:00:00.0Z AssertionError: 3 is not 4' } });
  expect((await cli('task', 'pr', id)).stdout).toMatch(
    /changes requested[\s\S]*103 new items[\s\S]*CI \/ test +failed/,
  );
  writes('This is feedback', 'cart.js');
  const sends = await Promise.all([1, 2].map(() => codeOf(world.act(id, 'feedback'))));
  expect(sends.sort()).toEqual(['NO_NEW_FEEDBACK', 'no refusal']);
  expect(await world.settled(id)).toMatchObject({ pushed: { current: false }, pullRequest: { unsent: 0 } });
  expect(lastPrompt()).toMatch(/<output>\nAssertionError[\s\S]*empty cart[\s\S]*cart.js:1[\s\S]*Line note 100/);

  await world.call('PATCH /settings', { body: { pullRequestPollSeconds: 1 } });
  github.changePull(number, { inline: [], statusCheckRollup: [] });
  await world.restart();
  expect(await codeOf(world.act(id, 'feedback'))).toBe('NO_NEW_FEEDBACK');
  expect((await world.act(id, 'push')).pullRequest.number).toBe(number);
  writeFileSync(join(project.path, 'mine.txt'), 'mine');
  const commit = github.merge(number);
  expect(await world.until(id, ({ status }) => status === 'done')).toMatchObject({ landed: { commit }, warnings: [] });
  expect([project.git('rev-parse', 'main'), project.git('status', '--porcelain')]).toEqual([commit, '?? mine.txt']);
  const { worktree } = await world.settled(dependent.id);
  expect(readFileSync(join(worktree, 'cart.js'), 'utf8')).toBe('This is feedback\n');

  // Another pull request marks the rounds of polling: the merged one is in none of them.
  const before = github.calls().length;
  github.openPull({ number: 5, title: 'Other', headRefName: 'other' }, { 'other.txt': '' });
  await world.call('POST /projects/:id/github/tasks', { params: { id: project.id }, body: { pullRequest: '5' } });
  await eventually(() => github.calls().length >= before + 2);
  expect(
    github
      .calls()
      .slice(before)
      .filter(({ positionals }) => !positionals[0].endsWith('5')),
  ).toEqual([]);
  github.changePull(5, { state: 'CLOSED' });
  await world.call('PATCH /settings', { body: { pullRequestPollSeconds: null } });
});

test("a task starts from a fork's pull request, and never drops what others push", async () => {
  const { project, github, cli } = await setUp();
  github.openPull(
    { number: 7, title: 'Add search', owner: 'fork', headRefName: 'main', ...REVIEWED },
    { 'search.js': 'a\n' },
  );
  writes('pull/7', 'search.js', 'ours\n');
  const { id } = (
    await cli('github', 'start', 'https://github.invalid/acme/app/pull/7/files', '--model', 'cursor', '--json')
  ).json;
  expect(await world.settled(id)).toMatchObject({
    title: 'Add search',
    branch: 'signalbox/pr-7',
    pullRequest: { unsent: 0 },
  });
  expect(lastPrompt()).toContain('This rounds twice.');
  expect(project.git('branch', '--show-current')).toBe('main');
  const again = world.call('POST /projects/:id/github/tasks', {
    params: { id: project.id },
    body: { pullRequest: '7' },
  });
  expect(await codeOf(again)).toBe('PULL_REQUEST_HAS_TASK');

  const theirs = github.commit('main', { 'search.js': 'theirs\n', 'more.js': '' }, 'fork');
  expect(await codeOf(world.act(id, 'push'))).toBe('REMOTE_AHEAD');
  expect(await codeOf(world.act(id, 'pull'))).toBe('PULL_CONFLICT');
  expect(github.git('fork', 'rev-parse', 'main')).toBe(theirs);
  writes('has moved on', 'search.js', 'both\n');
  await world.act(id, 'pull', { resolve: true });
  await world.settled(id);
  await world.act(id, 'push');
  expect(github.git('fork', 'show', 'main:search.js')).toBe('both');
  expect(github.git('fork', 'rev-list', 'main')).toContain(theirs);

  await world.act(id, 'rewind', { to: '1' });
  expect(await codeOf(world.act(id, 'push'))).toBe('REWOUND_PAST_PULL');
  github.merge(7);
  const merged = await world.act(id, 'pull-request');
  expect(merged.status).toBe('review');
  expect(merged.warnings.at(-1).kind).toBe('unpushed_changes');
});

test('files that were not checked here do not move the base, and dependents wait for a pull', async () => {
  const { project, github } = await setUp({ 'signalbox.yaml': 'check: "true"\n' });
  writes('Add tax', 'tax.js');
  const { id } = await project.run('Add tax');
  const dependent = await project.start('Show tax', { dependsOn: [id] });
  const { pullRequest } = await world.act(id, 'push');
  const base = project.git('rev-parse', 'main');
  github.commit('main', { 'other.js': '' });
  github.merge(pullRequest.number);
  const done = await world.act(id, 'pull-request');
  expect(done).toMatchObject({
    status: 'done',
    warnings: [{ message: expect.stringContaining('local main is behind') }],
  });
  expect(project.git('rev-parse', 'main')).toBe(base);
  await world.until(dependent.id, ({ holdReason }) => /pull/i.test(holdReason));
  expect(await codeOf(world.act(id, 'send', { message: 'More' }))).toBe('BASE_BEHIND');

  project.git('pull', '-q', '--ff-only', 'origin', 'main');
  expect(existsSync(join((await world.settled(dependent.id)).worktree, 'tax.js'))).toBe(true);
  expect((await world.task(id)).warnings).toEqual([]);
});

test('without gh, it pushes and gives the compare link, and a rewind needs no force', async () => {
  const { project, github, cli } = await setUp();
  github.uninstall();
  writes('Fix the café', 'a.js');
  const { id, branch } = await project.run('Fix the café');
  expect((await cli('task', 'push', id)).stdout).toContain(
    `https://github.invalid/acme/app/compare/main...signalbox/fix-the-caf%C3%A9-${id}?expand=1`,
  );
  expect(await codeOf(world.call('GET /projects/:id/github/issues', { params: { id: project.id } }))).toBe(
    'GH_NOT_INSTALLED',
  );

  github.commit(branch, { 'theirs.js': '' });
  const { worktree } = await world.act(id, 'pull');
  writeFileSync(join(worktree, 'mistake.js'), '');
  const first = (await world.act(id, 'push')).pushed.commit;
  rmSync(join(worktree, 'mistake.js'));
  project.git('-C', worktree, 'reset', '-q', '--hard', 'HEAD~');
  expect((await world.act(id, 'push')).pushed.current).toBe(true);
  expect(github.git('acme', 'ls-tree', '--name-only', branch).split('\n')).toEqual(['README.md', 'a.js', 'theirs.js']);
  expect(github.git('acme', 'rev-list', branch)).toContain(first);
});

test("a pull request's troubles show in the list, are resolved, and are named before a merge", async () => {
  const { project, github, cli } = await setUp();
  writes('Round the total', 'total.js');
  const { id } = await project.run('Round the total');
  const { number } = (await world.act(id, 'push')).pullRequest;
  github.commit('main', { 'total.js': 'theirs\n' });
  github.changePull(number, { mergeable: 'CONFLICTING', statusCheckRollup: REVIEWED.statusCheckRollup });
  await world.act(id, 'pull-request');
  expect((await cli('task', 'list')).stdout).toContain(`#${number} has conflicts, checks failed`);

  writes('has moved on', 'total.js', 'both\n');
  await world.act(id, 'resolve');
  expect((await world.settled(id)).baseCommit).toBe(github.git('acme', 'rev-parse', 'main'));
  await world.act(id, 'resolve');
  await world.settled(id);
  expect(lastPrompt()).toContain('"CI / test" failed');
  project.git('pull', '-q', 'origin', 'main');
  expect((await cli('task', 'merge', id)).stderr).toContain('leaves its pull request open');
});

test("a pull request is opened from an organisation's fork, and one that was opened and merged unseen is found", async () => {
  const { project, github } = await setUp();
  writes('Ship it', 'ship.js');
  const [unseen, forked] = [await project.run('Ship it'), await project.run('Ship it')];
  await world.act(unseen.id, 'push', { pullRequest: false });
  github.change({ pulls: [{ number: 9, title: 'By hand', headRefName: unseen.branch }], forkIsAnOrganisation: true });
  github.merge(9);
  expect(await world.act(unseen.id, 'pull-request')).toMatchObject({ status: 'done', pullRequest: { number: 9 } });

  project.git('remote', 'add', 'fork', 'https://github.invalid/fork/app.git');
  project.git('config', 'remote.pushDefault', 'fork');
  writes('Add a label', 'label.js');
  await world.act(forked.id, 'send', { message: 'Add a label' });
  await world.settled(forked.id);
  const { pullRequest } = await world.act(forked.id, 'push');
  expect(github.pull(pullRequest.number).owner).toBe('fork');
});

test('an import says when a search has more issues than GitHub lists', async () => {
  const { project, github } = await setUp();
  github.change({ issues: Array.from({ length: 1001 }, (_, index) => ({ number: index + 1, title: `Bug ${index}` })) });
  const body = { search: 'Bug', dryRun: true };
  const { warnings } = await world.call('POST /projects/:id/github/issues', { params: { id: project.id }, body });
  expect(JSON.stringify(warnings)).toContain('Only the newest 1,000');
});

const landByPullRequest = ({ id }) =>
  world.call('PATCH /projects/:id', { params: { id }, body: { settings: { land: 'pull-request' } } });

test("a local landing has the task's title, and where there is a remote, none of the rest of its prompt", async () => {
  const { project } = await setUp();
  world.cursor.script('Add a wish list', [{ write: 'wish.js', content: '' }, { text: 'It keeps ten wishes.' }]);
  const { id } = await project.run('Add a wish list\n\nFor a confidential reason.');
  await world.settled((await world.act(id, 'merge')).id);
  const message = project.git('log', '-1', '--format=%B');
  expect(message).toMatch(/^Add a wish list\n\nIt keeps ten wishes\./);
  expect(message).not.toContain('confidential');
});

test('where tasks land by pull request, a title from the prompt stays off the forge, also for an older branch', async () => {
  const { project, github } = await setUp();
  writes('A confidential start', 'early.js');
  const early = await project.run('A confidential start');
  await landByPullRequest(project);
  const { pushed, pullRequest } = await world.act(early.id, 'push');
  expect([early.branch, pushed.branch]).toEqual([
    `signalbox/a-confidential-start-${early.id}`,
    `signalbox/${early.id}`,
  ]);
  expect(pullRequest.title).toBe('Update early.js');
  const log = github.git('acme', 'log', '--format=%B', pushed.branch);
  expect(log + JSON.stringify(github.pull(pullRequest.number))).not.toMatch(/confidential/i);
});

test("a task from a chat does not publish the chat's first message", async () => {
  const { project } = await setUp();
  await landByPullRequest(project);
  const params = { id: (await world.call('POST /chats', { body: { projectId: project.id, model: 'cursor' } })).id };
  await world.call('POST /chats/:id/send', { params, body: { message: 'A confidential question' } });
  await world.settled(params.id);
  const { id, title } = await world.call('POST /chats/:id/task', { params, body: {} });
  const text = await world.call('GET /tasks/:id/pull-request-text', { params: { id } });
  expect([title, text.title]).toEqual(['A confidential question', 'Update files']);
  const named = await world.call('POST /chats/:id/task', { params, body: { title: 'Add a cart' } });
  expect((await world.call('GET /tasks/:id/pull-request-text', { params: { id: named.id } })).title).toBe('Add a cart');
});
