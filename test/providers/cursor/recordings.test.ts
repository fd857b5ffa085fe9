import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { parseObject } from '../../../src/platform/lines.ts';
import { parseStatus } from '../../../src/providers/cursor/account.ts';
import { failureOf } from '../../../src/providers/cursor/failures.ts';
import { isAnotherModel, parseModels } from '../../../src/providers/cursor/models.ts';
import { ofType, setUp, textOf, turn } from './fixture.ts';

const folder = process.env.CURSOR_CAPTURES;
if (folder === undefined && process.env.CI)
  throw new Error('CI must set CURSOR_CAPTURES to a folder of recordings, or to nothing if it has none.');
if (!folder) console.warn('CURSOR_CAPTURES is not set: the replay of Cursor recordings is skipped.');

const recordings = (pattern) => {
  const names = readdirSync(folder, { recursive: true }).filter((name) => pattern.test(basename(name)));
  expect(names, `recordings that match ${pattern}`).not.toEqual([]);
  return names.map((name) => [basename(name), readFileSync(join(folder, name), 'utf8')]);
};

test.skipIf(!folder)('every recorded stream replays with its text and its tool calls exactly once', async () => {
  const { cursor, open } = setUp();
  for (const [name, recording] of recordings(/\.jsonl$/)) {
    const events = recording.split('\n').map(parseObject).filter(Boolean);
    const result = events.find(({ type }) => type === 'result');
    cursor.script(name, [{ raw: recording }, { exit: result ? 0 : 1 }]);
    const messages = await turn(await open(), name);

    if (result) expect(textOf(messages), name).toBe(result.result);
    expect(messages.at(-1).type, name).toBe(result ? 'complete' : 'error');
    if (result) expect(result.result.endsWith(messages.at(-1).content) && messages.at(-1).content, name).toBeTruthy();
    const calls = new Set(ofType(events, 'tool_call').map((event) => event.call_id));
    const tools = ofType(messages, 'tool_use').map(({ tool }) => tool);
    expect(tools, name).toHaveLength(calls.size);
    for (const { input } of tools) expect(Object.values(input)[0], name).toBeTruthy();
    const settled = ofType(messages, 'tool_result').map(({ toolId }) => toolId);
    expect(settled.sort(), name).toEqual(tools.map(({ id }) => id).sort());
    const init = events.find(({ subtype }) => subtype === 'init');
    expect(ofType(messages, 'reported_model').at(-1).model, name).toBe(init.model);
    expect(ofType(messages, 'session').at(-1).handle.id, name).toBe(init.session_id);
    expect(ofType(messages, 'usage')[0]?.usage, name).toEqual(result?.usage);
    expect(textOf(messages, 'output'), name).toBe('');
  }
});

test.skipIf(!folder)('recorded model lists, statuses and errors are understood', () => {
  for (const [name, recording] of recordings(/^models/)) {
    const { models, current } = parseModels(recording);
    const rows = recording.split('\n').filter((line) => line.includes(' - '));
    expect(models.map(({ id }) => id)).toEqual(rows.map((row) => row.split(' ')[0]));
    expect(current, name).toBe(rows.find((row) => row.includes('current)'))?.split(' ')[0]);
    for (const model of models) {
      expect(Boolean(model.thinking), model.id).toBe(/thinking/i.test(model.id + model.name));
      expect(isAnotherModel(model.name, model.id, models), model.id).toBe(false);
    }
  }
  for (const [name, recording] of recordings(/^status/)) {
    expect(parseStatus(recording).auth, name).toBe(name.includes('logged_in') ? 'signed-in' : 'signed-out');
  }
  const kinds = { 'signed-out': 'NOT_AUTHENTICATED', reconnect: 'NETWORK_ERROR', untrusted: 'UNKNOWN_ERROR' };
  for (const [name, errorText] of recordings(/^error/)) {
    const [, kind] = Object.entries(kinds).find(([word]) => name.includes(word)) ?? [];
    expect(failureOf({ errorText, exitCode: 1 }).info.code, name).toBe(`CURSOR_${kind}`);
  }
});
