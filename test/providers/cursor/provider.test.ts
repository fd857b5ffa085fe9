import { chmodSync, mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { locateCursor } from '../../../src/providers/cursor/locate.ts';
import { isAnotherModel, parseModels } from '../../../src/providers/cursor/models.ts';
import { installCursor } from '../../support/cursor/index.ts';
import { writeFiles } from '../../support/scratch.ts';
import { setUp, turn } from './fixture.ts';

const withKey = (key) => ({ env: { CURSOR_API_KEY: key } });
const failure = (kind) => ({ info: { code: `CURSOR_${kind}` } });

test('it is found off PATH, and a stranger called agent is not taken for it', ({ skip }) => {
  const { root, env, cursor } = setUp();
  const found = () => locateCursor(env).program?.path;
  cursor.uninstall();
  writeFiles(root, { 'bin/agent': '#!/bin/sh\n' });
  chmodSync(join(root, 'bin/agent'), 0o755);
  expect(found()).not.toBe(join(root, 'bin/agent'));

  const linked = installCursor(join(root, 'opt/cursor-agent/1'));
  mkdirSync(join(root, 'links'));
  symlinkSync(linked.path, join(root, 'links/agent'));
  env.PATH += `:${root}/links`;
  skip(found()?.startsWith(root) === false, 'A real Cursor in a system folder comes first.');
  expect(found()).toBe(join(root, 'links/agent'));

  const versions = join(env.HOME, '.local/share/cursor-agent/versions');
  const [, newest] = ['2026.9.1-a', '2026.11.13-b'].map((version) => installCursor(join(versions, version)));
  expect(found()).toBe(newest.path);
  const inNvm = installCursor(join(env.HOME, '.nvm/versions/node/v20.1.0/bin'));
  expect(found()).toBe(inNvm.path);
  expect(locateCursor(env, '~/.nvm/versions/node/v20.1.0/bin/cursor-agent').program.path).toBe(inNvm.path);
});

test("in Windows's layout, the newest version's own Node runs it, not a shim", () => {
  const { root, env } = setUp();
  const files = ['2026.9.1/node.exe', '2026.9.1/index.js', '2026.10.1/node.exe', '2026.10.1/index.js', '2026.11.1/x'];
  writeFiles(join(root, 'cursor-agent/versions'), Object.fromEntries(files.map((name) => [name, ''])));
  const newest = join(root, 'cursor-agent/versions/2026.10.1');
  const program = { command: join(newest, 'node.exe'), args: [join(newest, 'index.js')] };
  expect(locateCursor({ ...env, LOCALAPPDATA: root }, undefined, 'win32').program).toMatchObject(program);
  expect(locateCursor(env, join(root, 'cursor-agent/cursor-agent.cmd'), 'win32').program).toMatchObject(program);
});

test('a wrong path is not passed over, and installing there needs no restart', async () => {
  const { root, provider } = setUp();
  const path = join(root, 'elsewhere/cursor-agent');
  const cursor = await provider({ path });
  const install = expect.stringContaining('curl https://cursor.com/install');
  expect(await cursor.detectInstallation()).toMatchObject({ installed: false, searched: [path], fix: install });
  await expect(cursor.getAvailableModels()).rejects.toMatchObject({
    info: { code: 'CURSOR_NOT_INSTALLED', message: expect.stringContaining(path), suggestion: install },
  });
  installCursor(join(root, 'elsewhere'));
  expect(await cursor.detectInstallation()).toMatchObject({ installed: true, path, version: '2026.11.13-eacade1' });
});

test('the status says how Cursor is signed in, or that it could not verify', async () => {
  const { cursor, provider } = setUp();
  for (const [state, key, status] of [
    [{ signedIn: true }, 'wrong', { auth: 'signed-in', authMethod: 'login', account: 'dev@example.invalid' }],
    [{ signedIn: false }, '', { auth: 'signed-out', fix: 'cursor-agent login' }],
    [{ signedIn: false }, 'dummy', { auth: 'signed-in', authMethod: 'api-key' }],
    [{ signedIn: false }, 'wrong', { auth: 'signed-out', problem: 'Cursor refused CURSOR_API_KEY.' }],
    [{ signedIn: 'expired' }, '', { auth: 'unknown' }],
    [{ signedIn: false, offline: true }, 'dummy', { auth: 'unknown' }],
  ]) {
    cursor.configure(state);
    expect(await (await provider(withKey(key))).detectInstallation()).toMatchObject(status);
  }
});

test('a run uses the login first and the key second', async () => {
  const { cursor, open } = setUp();
  const keyOfRun = async (session) => {
    expect((await turn(session, 'hi')).at(-1).type).toBe('complete');
    return cursor.calls().at(-1).env.CURSOR_API_KEY;
  };
  const session = await open({}, withKey('dummy'));
  expect(await keyOfRun(session)).toBeUndefined();
  cursor.configure({ signedIn: 'expired' });
  expect(await keyOfRun(session)).toBe('dummy');
  expect(await keyOfRun(await open({}, withKey('dummy')))).toBe('dummy');
  await expect(open({}, withKey('wrong'))).rejects.toMatchObject(failure('NOT_AUTHENTICATED'));
});

test('a catalog is live, empty only when Cursor says so, and read once for sessions that open together', async () => {
  const { cursor, provider, open } = setUp({ models: ['auto - Auto', 'x-thinking - X', 'bare'] });
  const stop = new AbortController();
  const [first] = await Promise.all([open(), open(), open()]);
  expect(first.catalog).toEqual({
    current: 'auto',
    models: [
      { id: 'auto', name: 'Auto' },
      { id: 'x-thinking', name: 'X', thinking: true },
      { id: 'bare', name: 'bare' },
    ],
  });
  expect(cursor.commands()).toHaveLength(1);

  const opening = Promise.allSettled([open({ signal: stop.signal }), open()]);
  setImmediate(() => stop.abort());
  expect((await opening).map(({ status }) => status)).toEqual(['rejected', 'fulfilled']);

  const models = async (state) => cursor.configure(state) && (await provider()).getAvailableModels();
  expect(await models({ models: [] })).toEqual([]);
  await expect(models({ offline: true })).rejects.toMatchObject(failure('NETWORK_ERROR'));
  await expect(models({ signedIn: false })).rejects.toMatchObject(failure('NOT_AUTHENTICATED'));
});

test('signing in gives a link, and ends when the link has been used', async () => {
  const { cursor, provider } = setUp({ signedIn: false, offline: true });
  await expect((await provider()).login()).rejects.toMatchObject(failure('NETWORK_ERROR'));
  cursor.configure({ offline: false });
  const { url, finished } = await (await provider()).login();
  expect(url).toBe('https://cursor.example.invalid/login?challenge=stand-in');
  cursor.release('login');
  await finished;
  expect((await (await provider()).detectInstallation()).auth).toBe('signed-in');
});

test.each([
  ['Opus 4.8 300K High', 'claude-opus-4-8-thinking-high', false],
  ['Codex 5.3', 'gpt-5.3-codex', false],
  ['GPT-5.4', 'auto', false],
  ['Something New', 'gpt-5.4', false],
  ['Sonnet 4.5', 'claude-sonnet-4-5-20250929', false],
  ['Opus 4.7 High', 'claude-opus-4-8-thinking-high', true],
  ['Sonnet 4.8', 'claude-opus-4-8-thinking-high', true],
  ['GPT-5.4 Mini', 'gpt-5.4', true],
  ['Auto', 'gpt-5.4', true],
])('reporting %s when %s is selected is a change: %s', (reported, selected, differs) => {
  const { models } = parseModels('gpt-5.3-codex - Codex 5.3\ngpt-5.4 - GPT-5.4 1M\ngpt-5.4-mini - GPT-5.4 Mini');
  expect(isAnotherModel(reported, selected, models)).toBe(differs);
});
