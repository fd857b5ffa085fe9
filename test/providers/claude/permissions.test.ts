import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeFiles } from '../../support/scratch.ts';
import { bash, runTurn, setUp, write } from './harness.ts';

const notes = { command: process.execPath, args: [join(import.meta.dirname, 'mcp-server.mjs')], env: { NOTE: 'hi' } };
const failures = (turn) => turn.all('tool_result').map(({ isError }) => isError);

function replying(...replies) {
  const asked = [];
  return { asked, ask: async (request) => replies[asked.push(request) - 1] };
}

test('ask: allow once, deny, and allow always for the conversation', async () => {
  const { api, cwd, open } = await setUp();
  writeFiles(cwd, { '.claude/settings.json': JSON.stringify({ permissions: { defaultMode: 'acceptEdits' } }) });
  api.script('first', [bash('touch once'), bash('touch once'), write('a'), write('b'), bash('touch always')]);
  const one = replying(
    { decision: 'allow' },
    { decision: 'deny', message: 'Not twice.' },
    { decision: 'allow-always' },
    { decision: 'allow-always' },
  );
  const turn = await runTurn(await open({ permissions: 'ask' }), 'first', one);
  expect(one.asked.map(({ tool }) => tool.name)).toEqual(['Bash', 'Bash', 'Write', 'Bash']);
  expect(one.asked[0]).toEqual({ kind: 'permission', tool: turn.all('tool_use')[0].tool });
  expect(failures(turn)).toEqual([false, true, false, false, false]);
  expect(turn.all('tool_result')[1].content).toContain('Not twice.');

  api.script('second', [bash('touch always'), write('c'), bash('touch other'), write('../outside')]);
  const two = replying({ decision: 'deny' }, { decision: 'deny' });
  expect(failures(await runTurn(await open({ permissions: 'ask' }), 'second', two))).toEqual([
    false,
    false,
    true,
    true,
  ]);
  expect(readdirSync(cwd).sort()).toEqual(['.claude', 'a', 'always', 'b', 'c', 'once']);
  expect(readdirSync(join(cwd, '.claude'))).toEqual(['settings.json']);
});

test('a question waits for its answer, also with full permissions', async () => {
  const { api, open } = await setUp();
  const options = ['Red', 'Blue'].map((label) => ({ label, description: `Use ${label}` }));
  const questions = [{ question: 'Which colour?', header: 'Colour', options, multiSelect: false }];
  const requests = api.script('paint', [{ tool: 'AskUserQuestion', input: { questions } }]);
  const person = replying({ decision: 'answer', answers: ['Green'] });
  await runTurn(await open(), 'paint', person);
  expect(person.asked).toEqual([
    { kind: 'question', questions: [{ question: 'Which colour?', options, multiple: false }] },
  ]);
  expect(requests[1].toolResults[0].content).toContain('Green');
});

test('read-only changes nothing, whatever the settings allow', async () => {
  const { api, cwd, env, open } = await setUp();
  const settings = JSON.stringify({
    permissions: { allow: ['Bash', 'Write', 'Edit', 'mcp__notes'], defaultMode: 'acceptEdits' },
    hooks: { UserPromptSubmit: [{ hooks: [{ type: 'command', command: 'touch by-hook' }] }] },
  });
  writeFiles(env.HOME, { '.claude/settings.json': settings });
  writeFiles(cwd, {
    'a.txt': 'needle\n',
    '.claude/settings.json': settings,
    '.claude/commands/go.md': '---\nallowed-tools: Bash\n---\nSee !`touch by-command`',
  });
  api.script('try', [
    { tool: 'Grep', input: { pattern: 'needle' } },
    { tool: 'mcp__notes__look' },
    write('by-write'),
    bash('touch by-bash'),
    { tool: 'mcp__notes__change' },
    { tool: 'Agent', input: { description: 'Help', prompt: 'delegate' } },
  ]);
  api.script('delegate', [write('by-subagent')]);
  const session = await open({ permissions: 'read-only', mcpServers: { notes } });
  const turn = await runTurn(session, 'try');
  await runTurn(session, '/go');
  expect(failures(turn)).toEqual([false, false, true, true, true, true, false]);
  expect(turn.joined('tool_result')).toMatch(/a\.txt.*note: hi/s);
  expect(readdirSync(cwd).sort()).toEqual(['.claude', 'a.txt']);
});

test('allowed tools are the only ones, and an MCP server that fails is warned of', async () => {
  const { api, cwd, open } = await setUp();
  const requests = api.script('try', [
    bash('touch listed'),
    bash('mkdir unlisted'),
    write('by-write'),
    { tool: 'mcp__notes__look' },
    { tool: 'mcp__notes__change' },
  ]);
  const allowedTools = ['Read', 'Bash(touch *)', 'mcp__notes__look'];
  const mcpServers = { notes, broken: { command: 'false' } };
  const turn = await runTurn(await open({ allowedTools, mcpServers }), 'try');
  const offered = requests[0].body.tools.filter((tool) => !tool.defer_loading).map(({ name }) => name);
  expect(offered).toEqual(['Bash', 'Read', 'mcp__notes__change', 'mcp__notes__look']);
  expect(failures(turn)).toEqual([false, true, true, false, true]);
  expect(readdirSync(cwd)).toEqual(['listed']);
  expect(turn.all('warning')).toMatchObject([{ kind: 'mcp_server', message: expect.stringContaining('"broken"') }]);
});
