import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { identify } from '../../../src/platform/process-table.ts';
import { runTurn } from '../../support/acp/drive.ts';
import { setUp } from './fixture.ts';

test('a turn gives its text, tools, plan and use, each once', async () => {
  const { agent, open, cwd } = await setUp();
  const todos = [{ content: 'Write it', status: 'in_progress' }];
  agent.script('work', [
    { thinking: 'Hmm' },
    { text: 'Invalid API key 401. ' },
    { plan: todos },
    { plan: todos },
    { write: 'a.txt', content: 'one\n', ask: true },
    { read: 'a.txt' },
    { shell: 'cat a.txt; exit 1' },
    { cost: 0.25 },
    { cost: 0.25 },
    { usage: { inputTokens: 100, outputTokens: 5, cachedReadTokens: 60, totalTokens: 105 } },
    ...['Total', ':', ' ', '1', '0', '0'].map((text) => ({ text })),
  ]);
  const session = await open();
  const turn = await runTurn(session, 'work');

  const file_path = join(cwd, 'a.txt');
  expect(turn.text).toBe('Invalid API key 401. Total: 100');
  expect(turn.of('thinking')).toMatchObject([{ content: 'Hmm' }]);
  expect(turn.tools).toMatchObject([
    { name: 'TodoWrite', input: { todos } },
    { name: 'Write', input: { file_path, content: 'one\n' }, isError: false, diff: expect.stringContaining('+one') },
    { name: 'Read', input: { file_path }, content: 'one\n' },
    { name: 'Bash', input: { command: 'cat a.txt; exit 1' }, content: 'one\n', isError: true },
  ]);
  expect(turn.usage).toEqual({ inputTokens: 40, outputTokens: 5, cacheReadTokens: 60, costUsd: 0.5 });
  expect(turn.of('reported_model')).toEqual([]);
  expect(turn.last).toEqual({ type: 'complete', content: 'Total: 100' });
  expect(agent.calls('permission')).toMatchObject([{ params: { kind: 'allow_once' } }]);

  const large = 'é'.repeat(512 * 1024);
  expect((await runTurn(session, large)).usage).toBeUndefined();
  expect(agent.prompts()[1] === large).toBe(true);
});

test('calls in the shapes of different agents get the common names and inputs', async () => {
  const edit = { file_path: '/a', old_string: 'x', new_string: 'y' };
  const diff = { type: 'diff', path: '/a', oldText: 'x', newText: 'y' };
  const rows = [
    [{ kind: 'edit', rawInput: { filePath: '/a', oldString: 'x', newString: 'y' } }, 'Edit', edit],
    [{ kind: 'edit', content: [diff] }, 'Edit', edit],
    [{ kind: 'delete', locations: [{ path: '/a' }] }, 'Delete', { file_path: '/a' }],
    [{ kind: 'search', title: "'needle' within ./" }, 'Grep', { pattern: 'needle' }],
    [{ kind: 'search', title: 'glob', rawInput: { pattern: '*.ts' } }, 'Glob', { pattern: '*.ts' }],
    [{ kind: 'search', toolCallId: 'list_directory__1', title: 'src' }, 'LS', { path: 'src' }],
    [{ kind: 'fetch', rawInput: { url: 'https://a.invalid' } }, 'WebFetch', { url: 'https://a.invalid' }],
    [{ kind: 'fetch', rawInput: { query: 'q' } }, 'WebSearch', { query: 'q' }],
    [{ title: 'task', rawInput: { prompt: 'p' } }, 'Task', { prompt: 'p' }],
    [{ kind: 'execute', rawInput: { server: 'db', tool: 'ask', arguments: { a: 1 } } }, 'mcp__db__ask', { a: 1 }],
    [{ title: 'db_ask', rawInput: { a: 1 } }, 'mcp__db__ask', { a: 1 }],
    [{ name: 'skill', rawInput: { a: 1 } }, 'skill', { a: 1 }],
  ];
  const { agent, open } = await setUp();
  const call = { sessionUpdate: 'tool_call', title: 'A call', status: 'completed' };
  agent.script(
    '',
    rows.map(([fields], index) => ({ update: { ...call, toolCallId: `c${index}`, ...fields } })),
  );
  const { tools } = await runTurn(await open({ mcpServers: { db: { command: 'db' } } }), 'go');
  expect(tools.map(({ name, input }) => [name, input])).toEqual(rows.map((row) => row.slice(1)));
});

test('in ask mode a person settles each call, after it is shown', async () => {
  const { agent, open, cwd } = await setUp();
  agent.script(
    '',
    ['a', 'b', 'c'].map((write) => ({ write, ask: true })),
  );
  const decisions = ['allow', 'deny', 'allow-always'];
  const order = [];
  const turn = await runTurn(await open({ permissions: 'ask' }), 'go', {
    onMessage: ({ type, tool }) => type === 'tool_use' && order.push(['shown', tool]),
    async ask({ kind, tool }) {
      order.push([kind, tool]);
      return { decision: decisions.shift() };
    },
  });
  expect(order).toEqual(
    turn.of('tool_use').flatMap(({ tool }) => [
      ['shown', tool],
      ['permission', tool],
    ]),
  );
  expect(agent.calls('permission').map(({ params }) => params.kind)).toEqual([
    'allow_once',
    'reject_once',
    'allow_always',
  ]);
  expect(turn.tools.map(({ isError }) => isError)).toEqual([false, true, false]);
  expect(readdirSync(cwd)).toEqual(['a', 'c']);
});

test('a cancel withdraws a request and leaves the session usable', async () => {
  const { agent, open, cwd } = await setUp();
  agent.script('wait', [{ write: 'a', ask: true }, { text: 'Never said' }]);
  const session = await open({ permissions: 'ask' });
  const stop = new AbortController();
  const turn = await runTurn(session, 'wait', { signal: stop.signal, ask: () => new Promise(() => stop.abort()) });
  expect([...turn.of('complete'), ...turn.of('error'), ...turn.of('stream'), ...readdirSync(cwd)]).toEqual([]);
  expect(agent.calls('permission')).toMatchObject([{ params: { kind: 'cancelled' } }]);

  agent.script('again', [{ gate: 'held' }, { text: 'Back' }]);
  const next = runTurn(session, 'again');
  await agent.reached('held');
  agent.release('held');
  expect((await next).last).toEqual({ type: 'complete', content: 'Back' });
});

test('closing ends a turn that ignores its cancel', async () => {
  const { agent, open } = await setUp();
  agent.script('', [{ text: 'Working' }, { hang: true }]);
  const session = await open();
  const stop = new AbortController();
  const turn = runTurn(session, 'go', {
    signal: stop.signal,
    onMessage: ({ type }) => type === 'stream' && stop.abort(),
  });
  await expect.poll(() => agent.calls('session/cancel')).toHaveLength(1);
  await session.close();
  expect((await turn).last.type).toBe('stream');
  expect(identify(agent.calls()[0].pid)).toBeUndefined();
});

test('lines outside the protocol are shown in order, whatever their size', async () => {
  const { agent, open } = await setUp({ banner: 'Welcome' });
  const size = 20 * 1024 * 1024;
  agent.script('', [
    { line: '{"level":"info"}' },
    { line: 'x', repeat: size },
    { update: { sessionUpdate: 'tool_call', toolCallId: 'open', title: 'Left open' } },
    { text: 'Done' },
  ]);
  const turn = await runTurn(await open(), 'go');
  const lines = turn.of('output').map(({ content }) => (content.length > 100 ? content.length : content));
  expect(lines).toEqual(['Welcome', '{"level":"info"}', size]);
  expect(turn.tools).toMatchObject([{ name: 'Left open', isError: true }]);
  expect(turn.last.type).toBe('complete');
});

test.each([
  [0, 'exited with code 0'],
  [1, 'exited with code 1'],
  ['SIGKILL', 'was killed by SIGKILL'],
])('an exit in mid-turn (%s) is a crash, and leaves nothing running', async (exit, words) => {
  const { agent, open, cwd } = await setUp();
  agent.script('', [
    { shell: 'sleep 600 >/dev/null 2>&1 & echo $! >pid' },
    { text: 'So far' },
    { exit, stderr: '429 oops' },
  ]);
  const session = await open();
  const turn = await runTurn(session, 'go');
  expect(turn.text).toBe('So far');
  expect(turn.last.error).toMatchObject({ code: 'MY_AGENT_PROCESS_CRASHED', message: expect.stringContaining(words) });
  expect(turn.last.error.message).toContain('429 oops');
  expect(session.alive).toBe(false);
  expect(identify(Number(readFileSync(join(cwd, 'pid'), 'utf8')))).toBeUndefined();
});

test('words are read as an error only when the agent marks the turn as failed', async () => {
  const { agent, open } = await setUp();
  const session = await open();
  const said = { text: 'last status: 429 Too Many Requests' };
  const _meta = { codex: { threadStatus: { type: 'systemError' } } };
  agent.script('fails', [{ update: { sessionUpdate: 'session_info_update', _meta } }, said]);
  agent.script('quotes', [said]);
  expect((await runTurn(session, 'fails')).last.error.code).toBe('MY_AGENT_RATE_LIMITED');
  expect((await runTurn(session, 'quotes')).last.type).toBe('complete');
});

test('errors are classified, and an early stop is never success', async () => {
  const { agent, open } = await setUp();
  const session = await open();
  for (const [step, kind] of [
    [{ error: { code: 401, message: 'No' } }, 'NOT_AUTHENTICATED'],
    [{ error: { code: -32000, message: 'No' } }, 'NOT_AUTHENTICATED'],
    [{ error: { message: 'Internal error', data: { details: 'Incorrect API key provided' } } }, 'NOT_AUTHENTICATED'],
    [{ error: { code: 429, message: 'Slow down' } }, 'RATE_LIMITED'],
    [{ error: { code: 429, message: 'You have hit your usage limit' } }, 'USAGE_LIMIT'],
    [{ error: { message: 'connect ECONNREFUSED' } }, 'NETWORK_ERROR'],
    [{ error: { message: 'The model x does not exist' } }, 'MODEL_UNAVAILABLE'],
    [{ error: { message: 'Cannot read /tasks/401/a-429' } }, 'UNKNOWN_ERROR'],
    ...['max_tokens', 'refusal', 'cancelled'].map((stopReason) => [{ stopReason }, 'UNKNOWN_ERROR']),
  ]) {
    agent.script('', [step]);
    expect((await runTurn(session, 'go')).last.error?.code, JSON.stringify(step)).toBe(`MY_AGENT_${kind}`);
  }
});
