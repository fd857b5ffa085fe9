import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { claudeDescriptor } from '../../../src/providers/claude/descriptor.ts';
import { gate } from '../../support/model-api.ts';
import { bash, fullId, runTurn, setUp } from './harness.ts';

const RETRIES = { CLAUDE_CODE_MAX_RETRIES: undefined };
const NO_KEY = { ANTHROPIC_API_KEY: undefined };
const LOGIN = { ...NO_KEY, CLAUDE_CODE_OAUTH_TOKEN: 'dummy' };
const infoOf = (promise) => promise.catch((error) => error.info ?? error);

function script(root, body) {
  const path = join(root, 'wrapper');
  writeFileSync(path, `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  return path;
}

test('the status says where Claude Code is, and how it is signed in', async () => {
  const { root, provider, open } = await setUp();
  const status = async (context) => (await provider(context)).detectInstallation();
  const path = claudeDescriptor.bundledPath();
  const version = expect.stringMatching(/^\d+\.\d+\.\d+$/);
  expect(await status()).toEqual({ installed: true, path, version, auth: 'signed-in', authMethod: 'api-key' });
  expect(await status({ env: LOGIN })).toMatchObject({ auth: 'signed-in', authMethod: 'login' });
  expect(await status({ env: NO_KEY })).toMatchObject({ auth: 'signed-out', fix: `${path} auth login` });
  expect(await status({ path: script(root, 'echo what') })).toMatchObject({ installed: true, auth: 'unknown' });

  const missing = { path: join(root, 'nowhere') };
  expect(await status(missing)).toMatchObject({ installed: false, searched: [missing.path] });
  expect(await infoOf(open({}, missing))).toMatchObject({ code: 'CLAUDE_NOT_INSTALLED' });

  symlinkSync(path, join(root, 'bin/claude'));
  expect(await status({ bundledPath: missing.path, env: NO_KEY })).toMatchObject({
    path: join(root, 'bin/claude'),
    fix: 'claude auth login',
  });
});

test('signed out, a wrong key and no connection each say what fixes them', async () => {
  const { api, open, provider } = await setUp();
  const signedOut = { code: 'CLAUDE_NOT_AUTHENTICATED', suggestion: expect.stringContaining('auth login') };
  expect(await infoOf(open({}, { env: NO_KEY }))).toMatchObject(signedOut);
  expect(await infoOf((await provider({ env: NO_KEY })).getAvailableModels())).toMatchObject(signedOut);

  api.rejectKey('wrong');
  const wrong = { env: { ...RETRIES, ANTHROPIC_API_KEY: 'wrong' } };
  const refused = {
    code: 'CLAUDE_NOT_AUTHENTICATED',
    suggestion: expect.stringContaining('Correct ANTHROPIC_API_KEY'),
  };
  const session = await open({}, wrong);
  expect((await runTurn(session, 'hello')).error).toMatchObject(refused);
  expect(api.requests.length).toBeLessThan(5);
  expect(session.alive).toBe(false);
  expect(await infoOf((await open({}, wrong)).setModel('sonnet'))).toMatchObject(refused);

  const offline = await open();
  await api.close();
  expect(await infoOf(offline.setModel('sonnet'))).toMatchObject({ code: 'CLAUDE_NETWORK_ERROR' });
  expect((await runTurn(offline, 'hello')).error).toMatchObject({ code: 'CLAUDE_NETWORK_ERROR', retryable: true });
});

test('retries are shown, limits are told apart, and a reply is never taken for an error', async () => {
  const { api, open } = await setUp();
  const resetsAt = new Date(Math.ceil(Date.now() / 1000) * 1000 + 3_600_000);
  api.script('blip', [{ status: 529, times: 1 }, { text: 'Invalid API key · Please run /login' }]);
  api.script('fast', [{ status: 429 }]);
  api.script('later', [{ status: 429, retryAfter: 900 }]);
  api.script('broke', [{ status: 400, message: 'Your credit balance is too low to access the Anthropic API.' }]);
  api.script('loop', [bash('true'), bash('true'), bash('true')]);

  const session = await open({ maxTurns: 2 }, { env: { CLAUDE_CODE_MAX_RETRIES: '1' } });
  const blip = await runTurn(session, 'blip');
  expect(blip.all('notice')).toMatchObject([{ kind: 'retry', message: expect.stringContaining('529') }]);
  expect(blip.last).toEqual({ type: 'complete', content: 'Invalid API key · Please run /login' });
  const fast = await runTurn(session, 'fast');
  expect(fast.error).toMatchObject({ code: 'CLAUDE_RATE_LIMITED', provider: 'claude', retryable: true });
  expect([fast.text, fast.usage]).toEqual(['', undefined]);
  expect((await runTurn(session, 'later')).error.code).toBe('CLAUDE_RATE_LIMITED');
  expect((await runTurn(session, 'broke')).error.code).toBe('CLAUDE_USAGE_LIMIT');
  expect((await runTurn(session, 'loop')).error).toMatchObject({
    code: 'TURN_LIMIT',
    suggestion: expect.stringContaining('--max-turns'),
  });
  api.script('one more', [bash('true')]);
  expect((await runTurn(session, 'one more')).last.type).toBe('complete');

  const onPlan = await open({}, { env: { ...RETRIES, ...LOGIN } });
  const limit = { code: 'CLAUDE_USAGE_LIMIT', resetsAt: resetsAt.toISOString() };
  api.rejectModel(fullId(onPlan, 'sonnet'), { status: 429, resetsAt });
  // Selection goes through, so the run learns from its turn when the limit ends.
  await onPlan.setModel('sonnet');
  expect((await runTurn(onPlan, 'hello')).error).toMatchObject(limit);
});

test.each([
  ['echo "out of memory" >&2; exit 1', /exited with code 1.*out of memory/],
  ['exit 0', /exited with code 0/],
  ['kill -9 $$', /killed by SIGKILL/],
])('an agent that starts with `%s` has crashed', async (body, message) => {
  const { root, open } = await setUp();
  expect(await infoOf(open({}, { path: script(root, body) }))).toMatchObject({
    code: 'CLAUDE_PROCESS_CRASHED',
    message: expect.stringMatching(message),
  });
});

test.each(['exit 0', 'exit 1', 'kill -9 $$'])('stray lines are shown, and `%s` in mid-turn is a crash', async (end) => {
  const { api, root, open } = await setUp();
  const lines = `echo 'not json'; head -c 20000000 /dev/zero | tr '\\0' x; echo`;
  const agent = `sh -c 'echo $$ > "${root}/pid"; exec "$0" "$@"' '${claudeDescriptor.bundledPath()}' "$@"`;
  const session = await open({}, { path: script(root, `${lines}\nsleep 600 &\n${agent}\n${end}`) });
  api.script('talk', [{ text: ['Half', ' more'], holdMid: gate() }]);
  const kill = () => process.kill(Number(readFileSync(join(root, 'pid'), 'utf8')), 'SIGKILL');
  const turn = await runTurn(session, 'talk', { onMessage: ({ type }) => type === 'stream' && kill() });
  expect(turn.all('output').map(({ content }) => content.length)).toEqual([9, 20_000_001]);
  expect(turn.error).toMatchObject({ code: 'CLAUDE_PROCESS_CRASHED', retryable: true });
  expect(session.alive).toBe(false);
});
