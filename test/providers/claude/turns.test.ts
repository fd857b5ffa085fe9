import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { identify, isAlive } from '../../../src/platform/process-table.ts';
import { usedInTurn } from '../../../src/providers/claude/usage.ts';
import { gate } from '../../support/model-api.ts';
import { writeFiles } from '../../support/scratch.ts';
import { bash, fullId, runTurn, setUp } from './harness.ts';

const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==';

test('a turn gives its text once, and each call once with its output', async () => {
  const { api, cwd, open } = await setUp();
  writeFiles(cwd, { 'a.txt': 'old\n' });
  const todos = [{ content: 'Fix', status: 'in_progress', activeForm: 'Fixing' }];
  api.script('fix it', [
    { thinking: 'Look first.', tool: 'Read', input: { file_path: 'a.txt' } },
    { tool: 'TodoWrite', input: { todos } },
    { tool: 'Edit', input: { file_path: 'a.txt', old_string: 'old', new_string: 'new' } },
    { tools: [bash('cat a.txt'), bash('exit 3')] },
    { tool: 'Agent', input: { description: 'Count', prompt: 'count things', model: 'haiku' } },
    { text: ['Total', ':', ' ', '1', '0', '0', '0'] },
  ]);
  api.script('count things', [bash('echo counted'), { text: 'Three.' }]);
  const session = await open();
  await session.setModel('sonnet');
  const turn = await runTurn(session, 'fix it');

  expect(turn.text).toBe('Total: 1000');
  expect(turn.joined('thinking')).toBe('Look first.');
  expect(turn.last).toEqual({ type: 'complete', content: 'Total: 1000' });
  const calls = turn.all('tool_use');
  expect(calls.map(({ tool }) => tool.name)).toEqual(['Read', 'TodoWrite', 'Edit', 'Bash', 'Bash', 'Task', 'Bash']);
  expect(calls[6].parentId).toBe(calls[5].tool.id);
  expect(turn.all('tool_result')).toHaveLength(7);
  expect(calls.map(({ tool }) => turn.all('tool_result').find(({ toolId }) => toolId === tool.id))).toMatchObject([
    { content: expect.stringContaining('old') },
    { isError: false },
    { diff: expect.stringContaining('@@ -1,1 +1,1 @@\n-old\n+new\n') },
    { content: 'new', isError: false },
    { isError: true },
    { content: expect.stringContaining('Three.') },
    { content: 'counted' },
  ]);
  expect(turn.all('reported_model')).toMatchObject([
    { model: fullId(session, 'sonnet'), role: 'main', differs: false },
    { model: fullId(session, 'haiku'), role: 'helper', differs: false },
  ]);
  expect(turn.usage).toMatchObject({ inputTokens: 800, outputTokens: 160 });
  expect(turn.all('session')[0].resumeCommand).toMatch(new RegExp(`^cd '${cwd}' && \\S+ --resume ${turn.handle.id}$`));
  expect(api.requests.at(-1).tools).not.toContain('EnterWorktree');
});

test('prompts, images and instructions arrive intact, and nothing of our own environment does', async () => {
  vi.stubEnv('ONLY_IN_THE_WORKER', 'leaked');
  onTestFinished(() => vi.unstubAllEnvs());
  const { api, cwd, open } = await setUp();
  writeFiles(cwd, { 'CLAUDE.md': 'Project rule one.', '.claude/commands/greet.md': 'Greet $ARGUMENTS warmly' });
  const session = await open({ instructions: 'Answer in Welsh.' }, { env: { GIVEN: 'yes' } });

  api.script('show', [bash('env')]);
  const shown = await runTurn(session, 'show', { images: [{ name: 'a.png', mediaType: 'image/png', data: PIXEL }] });
  expect(shown.joined('tool_result')).toContain('GIVEN=yes');
  expect(shown.joined('tool_result')).not.toMatch(/ONLY_IN_THE_WORKER|VITEST/);
  expect(api.requests[0].system).toContain('Answer in Welsh.');
  expect(api.requests[0].system.length).toBeGreaterThan(2000);
  expect(JSON.stringify(api.requests[0].body)).toContain('Project rule one.');
  expect(api.requests[0].messages[0].content).toContainEqual(expect.objectContaining({ type: 'image' }));

  for (const prompt of ['/api/users is slow', '/model haiku', `${'é long '.repeat(131_000)}end`]) {
    await runTurn(session, prompt);
    expect(api.requests.at(-1).prompt === prompt, prompt.slice(0, 20)).toBe(true);
  }
  await runTurn(session, '/greet everyone');
  expect(api.requests.at(-1).prompt).toContain('Greet everyone warmly');
});

test('a session resumes from another folder, and each turn counts only its own use', async () => {
  const { api, root, open } = await setUp();
  const first = await open({ instructions: 'Old rule.' });
  await first.setModel('haiku');
  const one = await runTurn(first, 'remember the walrus');
  expect(one.usage).toMatchObject({ inputTokens: 100, outputTokens: 20 });
  expect(one.usage.costUsd).toBeGreaterThan(0);
  const two = await runTurn(first, 'again');
  expect(two.usage).toEqual(one.usage);
  await first.close();
  expect(first.alive).toBe(false);

  const cwd = join(root, 'moved');
  mkdirSync(cwd);
  const second = await open({ cwd, resume: JSON.parse(JSON.stringify(two.handle)), instructions: 'New rule.' });
  expect(second.resumed).toBe(true);
  expect(second.catalog.current).toBe(fullId(second, 'haiku'));
  const three = await runTurn(second, 'what was it?');
  expect(three.usage).toEqual(one.usage);
  expect(three.handle.id).toBe(one.handle.id);
  expect(JSON.stringify(api.requests.at(-1).messages)).toContain('walrus');
  expect(api.requests.at(-1).system).toContain('New rule.');

  for (const id of ['7d0c1f0e-5b0a-4c56-9a51-0c6f3b7a9e11', 'not-an-id']) {
    const fresh = await open({ resume: { id, state: two.handle.state } });
    expect(fresh.resumed).toBe(false);
    expect((await runTurn(fresh, 'hello')).usage.inputTokens).toBe(100);
  }
});

test('where a version gives only totals, the earlier ones are subtracted', () => {
  const times = (n) => ({
    inputTokens: n,
    outputTokens: n,
    cacheReadInputTokens: 0,
    cacheCreationInputTokens: 0,
    costUSD: n,
  });
  expect(usedInTurn({ modelUsage: { a: times(5), b: times(1) } }, { a: times(3), b: times(1) })).toEqual({
    a: times(2),
  });
  expect(usedInTurn({ modelUsage: { a: times(2) } }, { a: times(3) })).toEqual({ a: times(2) });
});

test('text that is sent again after a broken stream is not repeated', async () => {
  const { api, open } = await setUp();
  const [text, held] = [['Total', ': ', '1000'], gate()];
  const breaks = { wait: () => held.wait().then(() => Promise.reject(new Error('The connection drops.'))) };
  const requests = api.script('add up', [{ text, holdMid: breaks, times: 1 }, { text }]);
  const session = await open({}, { env: { CLAUDE_CODE_MAX_RETRIES: '2' } });
  const turn = await runTurn(session, 'add up', { onMessage: ({ type }) => type === 'stream' && held.release() });
  expect(requests).toHaveLength(2);
  expect(turn.text).toBe('Total: 1000');
});

test('a session that was killed resumes, and still counts only the new turn', async () => {
  const { api, open } = await setUp();
  const first = await open();
  const one = await runTurn(first, 'remember the walrus');
  api.script('die', [bash('kill -9 $PPID')]);
  const killed = await runTurn(first, 'die');
  expect(killed.error.code).toBe('CLAUDE_PROCESS_CRASHED');
  expect(killed.all('tool_result')).toMatchObject([{ isError: true }]);

  const after = await runTurn(await open({ resume: killed.handle }), 'what was it?');
  expect([after.text, after.usage]).toEqual(['Done.', one.usage]);
  expect(JSON.stringify(api.requests.at(-1).messages)).toContain('walrus');
});

test('an aborted turn ends with no outcome, and the session takes another', async () => {
  const { api, cwd, open } = await setUp();
  const session = await open();
  api.script('talk', [{ text: ['Half', ' and the rest'], holdMid: gate() }]);
  const talking = new AbortController();
  const onMessage = ({ type }) => type === 'stream' && talking.abort();
  const cut = await runTurn(session, 'talk', { signal: talking.signal, onMessage });
  expect(cut.text).toBe('Half');
  expect([...cut.all('complete'), ...cut.all('error')]).toEqual([]);

  api.script('wait', [{ hold: gate() }]);
  const atOnce = new AbortController();
  const early = runTurn(session, 'wait', { signal: atOnce.signal });
  setImmediate(() => atOnce.abort());
  expect((await early).all('complete')).toEqual([]);

  api.script('build', [bash('echo $$ > pid.new; mv pid.new pid; exec sleep 600')]);
  const building = new AbortController();
  const build = runTurn(session, 'build', { signal: building.signal });
  await expect.poll(() => existsSync(join(cwd, 'pid'))).toBe(true);
  const child = identify(Number(readFileSync(join(cwd, 'pid'), 'utf8')));
  building.abort();
  expect((await build).all('tool_result')).toMatchObject([{ isError: true }]);
  await expect.poll(() => isAlive(child)).toBe(false);

  expect((await runTurn(session, 'go on')).last).toEqual({ type: 'complete', content: 'Done.' });
});
