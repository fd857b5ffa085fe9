import { expect, test } from 'vitest';
import { plainlyDiffers, thinkingWarning } from '../../../src/providers/claude/catalog.ts';
import { ModelRejected } from '../../../src/providers/provider.ts';
import { writeFiles } from '../../support/scratch.ts';
import { fullId, runTurn, setUp } from './harness.ts';

test('the catalog lists aliases with their full ids, and selection is one attempt', async () => {
  const { api, open, provider } = await setUp();
  const session = await open();
  const { models, current } = session.catalog;
  expect(api.requests).toEqual([]);
  expect(models.map(({ id }) => id)).toEqual(expect.arrayContaining(['opus', 'sonnet', 'haiku']));
  expect(models.find(({ aliases }) => aliases.includes('default')).aliases).toContain(current);
  expect(await (await provider()).getAvailableModels()).toEqual(models);

  const sonnet = fullId(session, 'sonnet');
  for (const [status, code] of [[404], [403], [429, 'CLAUDE_RATE_LIMITED'], [500, 'CLAUDE_NETWORK_ERROR']]) {
    api.rejectModel(sonnet, { status });
    const error = await session.setModel('sonnet').catch((thrown) => thrown);
    expect([error instanceof ModelRejected, error.info?.code]).toEqual([!code, code]);
    expect(api.requests.splice(0).map(({ model }) => model)).toEqual([sonnet]);
    expect(session.catalog.current).toBe(current);
  }

  await session.setModel('gateway/own-model');
  expect(session.catalog.current).toBe('gateway/own-model');
  expect((await runTurn(session, 'hello')).all('reported_model')).toMatchObject([
    { model: 'gateway/own-model', differs: false },
  ]);
});

test('Claude Code does not change model by itself, and an answer from another is reported', async () => {
  const { api, env, open } = await setUp();
  const settings = { fallbackModel: ['haiku'], switchModelsOnFlag: true, env: { CLAUDE_CODE_NO_MODEL_FALLBACK: '0' } };
  writeFiles(env.HOME, { '.claude/settings.json': JSON.stringify(settings) });
  const session = await open();
  await session.setModel('opus');
  api.script('swap', [{ text: 'Hello.', model: 'claude-other-1' }]);
  api.script('gone', [{ status: 404 }]);
  api.script('busy', [{ status: 529 }]);
  api.script('refuse', [{ text: 'No.', stopReason: 'refusal' }]);
  api.script('safety classifier', [{ text: 'No.', stopReason: 'refusal' }]);

  expect((await runTurn(session, 'swap')).all('reported_model')).toMatchObject([
    { model: 'claude-other-1', role: 'main', differs: true },
  ]);
  const gone = await runTurn(session, 'gone');
  expect(gone.error.code).toBe('CLAUDE_MODEL_UNAVAILABLE');
  expect(gone.all('reported_model')).toEqual([]);
  expect((await runTurn(session, 'busy')).error.code).toBe('CLAUDE_RATE_LIMITED');
  expect((await runTurn(session, 'refuse')).error.suggestion).toMatch(/Reword/);
  expect(new Set(api.requests.map(({ model }) => model))).toEqual(new Set([fullId(session, 'opus')]));

  await session.setModel('claude-opus-4-1');
  await runTurn(session, 'legacy');
  expect(api.requests.at(-1).model).toBe('claude-opus-4-1');
});

test('a thinking level reaches the API, and one that the model lacks is warned of once', async () => {
  const { api, open } = await setUp();
  const deep = await open({ thinking: 'max' }, { env: { CLAUDE_CODE_EFFORT_LEVEL: 'low' } });
  await deep.setModel('sonnet');
  expect((await runTurn(deep, 'think')).all('warning')).toEqual([]);
  expect(api.requests.at(-1)).toMatchObject({ effort: 'max', thinking: { type: 'adaptive' } });

  const off = await open({ thinking: 'off' });
  expect((await runTurn(off, 'quick')).all('warning')).toMatchObject([{ kind: 'thinking' }]);
  expect(api.requests.at(-1).effort).toBe('low');
  expect((await runTurn(off, 'again')).all('warning')).toEqual([]);

  const models = [{ value: 'old', resolvedModel: 'claude-old-1', supportedEffortLevels: ['low', 'high'] }];
  expect(thinkingWarning(models, 'claude-old-1', 'max')).toContain('It has: low, high.');
});

test.each([
  ['claude-sonnet-4-5[1m]', 'claude-sonnet-4-5-20250929', false],
  ['us.anthropic.claude-sonnet-4-5-20250929-v1:0', 'claude-sonnet-4-5-20250929', false],
  ['claude-sonnet-4-5@20250929', 'anthropic/claude-sonnet-4.5', false],
  ['claude-sonnet-4-0', 'claude-sonnet-4-20250514', false],
  ['claude-sonnet-4', 'claude-sonnet-4-5', true],
  [undefined, 'claude-sonnet-4-5', false],
])('%s answered as %s differs: %s', (selected, answered, differs) => {
  expect(plainlyDiffers(selected, answered)).toBe(differs);
});
