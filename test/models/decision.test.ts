import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decideModel } from '../../src/providers/model-decision.ts';
import { ModelRejected, SelectionUnsupported } from '../../src/providers/provider.ts';
import { ProviderFactory } from '../../src/providers/provider-factory.ts';

const id = fc.constantFrom('a', 'b', 'c', 'd', 'x-a');
const name = fc.option(fc.record({ id, asTyped: fc.option(id, { nil: undefined }) }), { nil: undefined });
const request = fc.record({
  model: name,
  fallback: name,
  autoFallback: fc.boolean(),
  exact: fc.boolean(),
  extraModels: fc.array(id, { maxLength: 1 }),
});
const models = fc.array(fc.record({ id, name: id, aliases: fc.array(id, { maxLength: 1 }) }), { maxLength: 3 });
const refusal = fc.constantFrom(undefined, new ModelRejected('no'), new SelectionUnsupported());

test('an unadvertised id is never sent, there is one attempt at most, and no deviation is silent', async () => {
  const property = fc.asyncProperty(request, models, refusal, async (request, models, refusal) => {
    const calls = [];
    const { decision, deviation } = await decideModel(request, { catalog: { models, current: 'own' } }, async (id) => {
      calls.push(id);
      if (refusal) throw refusal;
    });
    const advertised = [...models.flatMap((model) => [model.id, ...model.aliases]), ...request.extraModels];
    expect(calls.length).toBeLessThanOrEqual(1);
    expect(advertised).toEqual(expect.arrayContaining(calls));
    const gotItsModel = calls[0] === decision.requested && !refusal;
    expect(deviation === undefined).toBe(!request.model || gotItsModel);
    if (deviation && request.exact) expect(decision.outcome).toBe('failed');
    if (request.autoFallback) expect(decision.fallback).toBeUndefined();
    if (decision.outcome !== 'failed') expect(decision.effective).toBe(refusal ? 'own' : (calls[0] ?? 'own'));
  });
  await fc.assert(property, { seed: 3, numRuns: 3000 });
});

test('a failure that is not about the model is not taken for a refusal of it', async () => {
  const catalog = { models: [{ id: 'a', name: 'A' }] };
  const offline = () => Promise.reject(new Error('offline'));
  await expect(
    decideModel({ model: { id: 'a' }, autoFallback: true, extraModels: [] }, { catalog }, offline),
  ).rejects.toThrow('offline');
});

test.each([
  ['sonnet', 'claude', { id: 'sonnet' }],
  ['claude', 'claude', undefined],
  ['cursor:auto', 'cursor', { id: 'auto' }],
  ['cursor-auto', 'cursor', { id: 'auto', asTyped: 'cursor-auto' }],
  ['gemini:auto', 'gemini', { id: 'auto' }],
  ['mine:llama3:8b', 'mine', { id: 'llama3:8b' }],
  ['us.anthropic.model-v1:0', 'claude', { id: 'us.anthropic.model-v1:0' }],
  ['gemini-2.5-pro', 'claude', { id: 'gemini-2.5-pro' }],
])('%s goes to %s', (modelString, provider, model) => {
  const factory = new ProviderFactory([{ name: 'mine', command: ['mine'] }]);
  expect(factory.getProviderNameForModel(modelString)).toBe(provider);
  expect(factory.route(modelString).model).toEqual(model);
});
