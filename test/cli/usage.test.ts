import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { systemProgram } from '../support/programs.ts';
import { CLI, createWorld } from '../support/world.ts';

const world = await createWorld({ start: false });
const repository = world.repository({ 'src/a.txt': 'a\n' });
const cli = (args, options?) => world.cli(args, { cwd: repository.path, ...options });

afterAll(() => world.close());

describe('with no server', () => {
  test.each([
    [['rnu', 'fix it', '--model', 'sonnet'], /Unknown command 'rnu'.*signalbox run/],
    [['merge', 'abc'], /signalbox task merge/],
    [['task'], /needs one of these commands/],
    [['run', 'fix', 'it'], /Put quotes/],
    [['run', 'x', '--permissions', 'all'], /full, ask, read-only/],
    [['task', 'rewind', 'abc'], /--to or --undo/],
    [['auto', 'of'], /Unknown command 'of'.*on, off/],
  ])('%j is wrong usage, as JSON', async (args, expected) => {
    const { code, json, stderr } = await cli([...args, '--json']);
    expect([code, stderr]).toEqual([2, '']);
    expect(`${json.error.message} ${json.error.suggestion}`).toMatch(expected);
    expect(world.server()).toBeUndefined();
  });

  test('help reaches a command inside another', async () => {
    expect((await cli(['help', 'task', 'merge'])).stdout).toMatch(/^Usage: signalbox task merge /);
  });

  const bash = systemProgram('bash');
  test.skipIf(!bash)('bash completes commands, options and their values', async () => {
    const { stdout: script } = await cli(['completions', 'bash']);
    const complete = (...words) => {
      const input = `${script}\nCOMP_WORDS=(signalbox ${words.join(' ')}); COMP_CWORD=${words.length}; _signalbox; echo \${COMPREPLY[*]}`;
      return execFileSync(bash, [], { input, env: world.env, encoding: 'utf8' }).trim();
    };
    expect(complete('task', 'rew')).toBe('rewind');
    expect(complete('run', '--fall')).toBe('--fallback-model');
    expect(complete('task', 'merge', 'abc', '--strategy', 's')).toBe('squash');
  });

  test('a server that cannot start is reported with its cause', async () => {
    const broken = join(world.root, 'broken');
    mkdirSync(broken);
    writeFileSync(join(broken, 'signalbox.db'), 'These words are no database. '.repeat(50));
    const { code, stdout, stderr } = await cli(['task', 'list'], { env: { SIGNALBOX_HOME: broken } });
    expect([code, stdout]).toEqual([1, '']);
    expect(stderr).toMatch(/database/);
  });

  test('racing commands start one server, although another program has the port of the last', async () => {
    const other = createServer((_, response) => response.end('{"ok":true}'));
    await once(other.listen(0, '127.0.0.1'), 'listening');
    mkdirSync(world.home, { recursive: true });
    const stale = { url: `http://127.0.0.1:${other.address().port}`, token: 'old', pid: 2 ** 30 };
    writeFileSync(join(world.home, 'server.json'), JSON.stringify(stale));
    const results = await Promise.all([
      cli(['--json']),
      cli(['--json'], { cwd: join(repository.path, 'src') }),
      cli([repository.path, '--json'], { cwd: world.root }),
    ]).finally(() => other.close());

    const [project] = await world.call('GET /projects');
    const links = results.map(({ json }) => json.url.split('#code='));
    expect(links.map(([page]) => page)).toEqual(Array(3).fill(`${world.server().url}/projects/${project.id}`));
    expect(await world.call('POST /auth/exchange', { body: { code: links[0][1] } })).toHaveProperty('token');
  });
});

describe('with a server', () => {
  test("the server's refusals are JSON: wrong usage exits 2, and others 1", async () => {
    const results = await Promise.all([
      cli(['task', 'add', 'x', '--exact-model', '--auto-fallback', '--json']),
      cli(['task', 'show', 'nothing', '--json']),
      cli(['task', 'merge', '', '--json']),
    ]);
    expect(results.map(({ code }) => code)).toEqual([2, 1, 2]);
    for (const { json } of results) expect(json.error).toMatchObject({ code: expect.any(String), retryable: false });
  });

  test('a current folder that was removed is named as the cause', () => {
    const script = 'mkdir gone && cd gone && rmdir ../gone && "$@" task list --json || true';
    const options = { cwd: world.root, env: world.env, encoding: 'utf8' };
    const said = execFileSync('sh', ['-c', script, 'sh', process.execPath, CLI], options);
    expect(JSON.parse(said).error).toMatchObject({
      code: 'FOLDER_NOT_FOUND',
      message: expect.stringContaining('current folder'),
    });
  });

  test('options reach the task, and can be unset', async () => {
    const { json: first } = await cli(['task', 'add', 'first', '--json']);
    const options = ['--after', first.id, '--priority', '-3', '--model', 'opus', '--max-turns', '7', '--label', 'ui'];
    const { json: added } = await cli(['task', 'add', 'second', ...options, '--project', repository.path, '--json'], {
      cwd: world.root,
    });
    expect(added).toMatchObject({ dependsOn: [first.id], priority: -3, model: 'opus', maxTurns: 7, labels: ['ui'] });
    await cli(['task', 'edit', added.id, '--unset', 'after', '--unset', 'max-turns', '--title', 'Two']);
    const { json: listed } = await cli(['task', 'list', '--label', 'ui', '--json']);
    expect(listed).toMatchObject([{ title: 'Two', dependsOn: [], model: 'opus' }]);
    expect(listed[0].maxTurns).toBeUndefined();
  });

  test('settings are read as their type', async () => {
    const [, , settings] = await Promise.all([
      cli(['project', 'set', 'copy', '.env,.npmrc']),
      cli(['project', 'set', 'check', 'true']),
      cli(['settings', 'set', 'silence-timeout-seconds', '7200', '--json']),
    ]);
    expect((await world.call('GET /projects'))[0].settings).toEqual({ copy: ['.env', '.npmrc'], check: 'true' });
    expect(settings.json.silenceTimeoutSeconds).toBe(7200);
  });

  test('project show gives the default that applies', async () => {
    const { stdout } = await cli(['project', 'show']);
    expect(stdout).toMatch(/setup +default +none\n[\s\S]*repairAttempts +default +2\n/);
    expect(stdout).toMatch(/mergeStrategy +default +squash\n[\s\S]*workflows +default +plan, review\n/);
  });

  test('a key from standard input is stored and never printed', async () => {
    const set = await cli(['provider', 'set', 'cursor', '--key-stdin'], { input: 'key-from-stdin\r\n' });
    expect(set.stdout).toMatch(/API key +stored/);
    expect(set.stdout + set.stderr).not.toContain('key-from-stdin');
    expect(readFileSync(join(world.home, 'secrets.json'), 'utf8')).toContain('"key-from-stdin"');
    await cli(['provider', 'set', 'cursor', '--remove-key']);
  });

  test("an agent's own options follow --, and a profile can use it and be the default", async () => {
    const added = await cli(['provider', 'add', 'mine', '--json', '--', './bin/agent', '--project', '--help']);
    expect(added.json.command).toEqual([join(repository.path, 'bin/agent'), '--project', '--help']);
    const profile = await cli(['profile', 'add', 'p', '--model', 'mine:big', '--env', 'A=b=c', '--default', '--json']);
    expect(profile.json).toMatchObject({ provider: 'mine', model: 'big', isDefault: true });
  });

  test('doctor gives each provider its fix', async () => {
    world.cursor.configure({ signedIn: false });
    const { code, json } = await cli(['doctor', '--json']);
    const checks = Object.fromEntries(json.checks.map((check) => [check.name, check]));
    expect([code, checks.Node.result, checks.git.result, checks['Data folder'].result]).toEqual([0, 'ok', 'ok', 'ok']);
    expect(checks.Cursor).toMatchObject({ result: 'warning', fix: expect.stringContaining('cursor-agent login') });
  });

  test('shutdown returns once the server has ended, and starts none', async () => {
    expect((await cli(['shutdown', '--json'])).json).toMatchObject({ wasRunning: true, stillRunning: 0 });
    expect(world.server()).toBeUndefined();
    expect(await cli(['shutdown'])).toMatchObject({ code: 0, stdout: 'No server is running.\n' });
  });
});
