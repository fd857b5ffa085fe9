import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { createWorld, eventually } from '../support/world.ts';

let world;
let project;
beforeAll(async () => {
  world = await createWorld();
  project = await world.project({ 'a.txt': 'one\ntwo\nthree\nfour\n', Makefile: 'test:\n\ttrue\n' });
});
afterAll(() => world.close());

const cli = (...args) => world.cli(args, { cwd: project.path });
const refused = (promise) => promise.then(undefined, (error) => error.info);

test('comments collect into one message, follow their lines, and go out of date; viewed marks lapse', async () => {
  world.cursor.script('Shout', [
    { write: 'a.txt', content: 'one\nTWO\nfour\n' },
    { write: 'b [1].md', content: '\ufeff```\r\ncode\r\n' },
  ]);
  const { id } = await project.run('Shout');
  const params = { id };
  const add = (body) => world.act(id, 'comments', body);
  const list = (query?) => world.call('GET /tasks/:id/comments', { params, query });

  const first = (await cli('task', 'comment', 'add', id, './a.txt:2', 'Too loud', '--json')).json;
  expect(first).toMatchObject({ path: 'a.txt', line: 2, side: 'new', quote: ['one', 'TWO'], outdated: false });
  await add({ path: 'a.txt', line: 3, body: 'Keep this' });
  await add({ path: 'a.txt', line: 3, side: 'old', body: 'Why remove it?' });
  const fenced = await add({ path: 'b [1].md', line: 2, body: 'draft' });
  const spare = await add({ path: 'a.txt', line: 1, body: 'Never mind' });
  const edit = (body) =>
    world.call('PATCH /tasks/:id/comments/:commentId', { params: { id, commentId: fenced.id }, body: { body } });
  await edit('Close the fence');
  await world.call('DELETE /tasks/:id/comments/:commentId', { params: { id, commentId: spare.id } });
  expect((await refused(add({ path: 'a.txt', line: 4, body: 'x' }))).message).toBe('a.txt has 3 lines.');
  expect((await refused(add({ path: 'c.txt', line: 1, body: 'x' }))).code).toBe('LINE_NOT_FOUND');
  expect((await cli('task', 'viewed', id, 'a.txt', 'b [1].md')).code).toBe(0);

  await world.restart();
  world.cursor.script('Too loud', [{ write: 'a.txt', content: 'zero\none\ntwo\nfour\n' }]);
  const sendings = await Promise.all([1, 2].map(() => refused(world.act(id, 'comments/send', { note: 'Nearly.' }))));
  expect(sendings.filter(({ code }) => code === 'NO_COMMENTS')).toHaveLength(1);
  expect((await world.settled(id)).runs).toHaveLength(2);
  const { prompt } = world.cursor.calls().at(-1);
  expect(prompt).toContain('Nearly.\n\nPlease address these 4 comments');
  expect(prompt).toContain('a.txt, line 2\n```\none\nTWO\n```\nToo loud');
  expect(prompt).toContain('(as the file was before your change)\n```\none\ntwo\nthree\n```\nWhy remove it?');
  expect(prompt).toContain('````\n```\ncode\n````\nClose the fence');
  expect(prompt).not.toContain('Never mind');

  const places = (comments) => comments.map(({ line, outdated }) => (outdated ? 'outdated' : line));
  expect(places(await list())).toEqual(['outdated', 4, 3, 2]);
  expect(places(await list({ run: '1' }))).toEqual([2, 3, 3, 2]);
  expect((await cli('task', 'comment', 'list', id)).stdout).toContain('a.txt:2  sent, outdated\n  > TWO\n  Too loud');
  expect((await refused(edit('Too late'))).code).toBe('COMMENT_SENT');
  const { files } = await world.call('GET /tasks/:id/diff', { params });
  expect(files.map(({ path, viewed }) => [path, viewed])).toEqual([
    ['a.txt', false],
    ['b [1].md', true],
  ]);
});

test('the editor gets the worktree as one argument, and no shell reads its command', async () => {
  const { id, worktree } = await project.run('Nothing');
  const record = join(world.root, 'opened');
  const script = `#!/bin/sh\nprintf '%s\\n' "$@" > '${record}.part'; mv '${record}.part' '${record}'\n`;
  mkdirSync(join(world.root, 'my tools'));
  for (const name of ['bin/code', 'my tools/edit']) writeFileSync(join(world.root, name), script, { mode: 0o755 });
  const choose = (editor) => world.call('PATCH /settings', { body: { editor } });
  const opened = (lines) =>
    eventually(() => existsSync(record) && readFileSync(record, 'utf8') === `${lines.join('\n')}\n`);

  expect((await cli('task', 'open', id, '--json')).json).toEqual({ editor: 'code', path: worktree });
  await opened([worktree]);
  await choose(`"${join(world.root, 'my tools/edit')}" -n '$HOME;'`);
  await world.act(id, 'open');
  await opened(['-n', '$HOME;', worktree]);
  await choose('false');
  expect((await refused(world.act(id, 'open'))).message).toBe('false did not start: it ended with exit code 1.');
  await choose('no-such-editor');
  expect((await refused(world.act(id, 'open'))).code).toBe('EDITOR_NOT_FOUND');
});

test('disk use counts what is in each worktree, and follows no link', async () => {
  const { id, worktree } = await project.run('Grow');
  writeFileSync(join(worktree, 'big.bin'), crypto.getRandomValues(Buffer.alloc(60_000)).toString('hex').repeat(10));
  symlinkSync(worktree, join(worktree, 'loop'));
  const { bytes, worktrees } = (await cli('disk', '--json')).json;
  expect(worktrees[0]).toMatchObject({ taskId: id, path: worktree, finished: false });
  expect(worktrees[0].bytes).toBeGreaterThan(500_000);
  expect(worktrees[0].bytes).toBeLessThan(2_000_000);
  expect(bytes).toBe(worktrees.reduce((sum, tree) => sum + tree.bytes, 0));
});

test('a check is suggested from what is committed, until one is set', async () => {
  const { id } = await project.run('Shout again');
  writeFileSync(join(project.path, 'package.json'), '{"scripts":{"test":"node --test"}}');
  expect((await cli('project', 'show')).stderr).toContain('Makefile suggests `make test`');
  expect((await cli('project', 'suggest-check', '--use')).stdout).toBe('The check is now `make test`.\n');
  const params = { id: project.id };
  expect((await world.call('GET /projects/:id', { params })).settings).toEqual({ check: 'make test' });
  expect(await world.call('GET /projects/:id/suggested-check', { params })).toEqual({ hasCheck: true });

  // A suggestion may bring a setup, which a worktree from before it has not had.
  await world.call('PATCH /projects/:id', {
    params,
    body: { settings: { setup: 'touch ready', check: 'test -e ready' } },
  });
  await world.act(id, 'check');
  expect((await world.settled(id)).check).toBe('passed');
});
