import fc from 'fast-check';
import { expect, test } from 'vitest';
import { EventBody } from '../../../src/contracts/events.ts';
import { LineSplitter } from '../../../src/platform/lines.ts';
import { StreamParser } from '../../../src/providers/cursor/stream-parser.ts';
import { ofType, parse, textOf } from './fixture.ts';

const SEEDED = { seed: 20261113, numRuns: 500 };
const whole = (text, fields = {}) => ({ type: 'assistant', message: { content: [{ type: 'text', text }] }, ...fields });
const delta = (text) => whole(text, { timestamp_ms: 1 });
const call = (subtype, call_id, tool_call) => ({ type: 'tool_call', subtype, call_id, tool_call });

test('text arrives exactly once, however it is repeated and wherever the bytes are cut', () => {
  const piece = fc.constantFrom('a', 'a', 'aa', '0', ' ', '\n', 'é', '😀', 'long '.repeat(300));
  const segment = fc.record({
    deltas: fc.array(piece, { minLength: 1, maxLength: 8 }),
    partial: fc.boolean(),
    ending: fc.constantFrom('tool', 'plain', 'retry', 'interaction_query'),
  });
  const property = fc.property(fc.array(segment), fc.integer({ min: 7, max: 5000 }), (segments, size) => {
    const events = segments.flatMap(({ deltas, partial, ending }, index) => {
      const text = deltas.join('');
      const endings = {
        plain: [whole(text)],
        tool: [whole(text, { timestamp_ms: 1, model_call_id: 'm' }), call('started', `${index}`, {})],
      };
      return [...(partial ? deltas.map(delta) : []), ...(endings[ending] ?? [delta(text), { type: ending }])];
    });
    const bytes = Buffer.from(events.map((event) => JSON.stringify(event)).join('\r\n'));
    const [splitter, parser, messages] = [new LineSplitter(), new StreamParser(), []];
    for (let at = 0; at < bytes.length; at += size)
      messages.push(...parser.push(splitter.push(bytes.subarray(at, at + size))));
    messages.push(...parser.push(splitter.end()), ...parser.end());
    expect(textOf(messages)).toBe(segments.flatMap(({ deltas }) => deltas).join(''));
  });
  fc.assert(property, { ...SEEDED, numRuns: 200 });
});

test('events of any shape give valid messages, and each call one use and then one result', () => {
  const key = fc.constantFrom(
    ...'args result success failure error path content text todos matches files workspaceResults arguments'.split(' '),
  );
  const { junk } = fc.letrec((tie) => ({
    junk: fc.oneof(
      { maxDepth: 4 },
      fc.jsonValue({ maxDepth: 0 }),
      fc.array(tie('junk'), { maxLength: 2 }),
      fc.dictionary(key, tie('junk'), { maxKeys: 3 }),
    ),
  }));
  const kinds = 'shell read edit write grep glob ls updateTodos mcp task webSearch other'.split(' ');
  const body = fc.record({ args: junk, result: fc.oneof(junk, fc.record({ success: junk })) }, { requiredKeys: [] });
  const event = fc.record(
    {
      type: fc.constantFrom('tool_call', 'tool_call', 'assistant', 'thinking', 'system', 'result', 'error', 'retry', 7),
      subtype: fc.constantFrom('started', 'completed', 'init', null),
      call_id: fc.constantFrom('a', 'b\n1', 3),
      tool_call: fc.dictionary(fc.constantFrom('function', ...kinds.map((kind) => `${kind}ToolCall`)), body, {
        maxKeys: 1,
      }),
      message: junk,
      text: junk,
      result: junk,
      usage: junk,
    },
    { requiredKeys: ['type'] },
  );
  const property = fc.property(
    fc.array(fc.oneof({ weight: 5, arbitrary: event }, { weight: 1, arbitrary: fc.string() })),
    (events) => {
      const { messages } = parse(events);
      const steps = new Map();
      for (const message of messages) {
        EventBody.parse(message);
        const id = message.tool?.id ?? message.toolId;
        if (id) steps.set(id, [...(steps.get(id) ?? []), message.type]);
      }
      for (const types of steps.values()) expect(types).toEqual(['tool_use', 'tool_result']);
    },
  );
  fc.assert(property, SEEDED);
});

test('the final words are those after the last tool call, and a result alone is still streamed', () => {
  const events = [whole('First.'), call('completed', 'a', {}), whole('La'), whole('st.')];
  expect(parse([...events, { type: 'result', result: 'First.Last.' }]).parser.result.content).toBe('Last.');
  expect(textOf(parse([{ type: 'result', result: 'Only.' }]).messages)).toBe('Only.');
});

const matches = { '/w': { content: { matches: [{ file: 'a.ts', matches: [{ lineNumber: 3, content: 'x' }] }] } } };
const tree = { absPath: '/w', childrenFiles: [{ name: 'a' }], childrenDirs: [{ absPath: '/w/d' }] };

test.each([
  ['write', { path: 'a', fileText: 'x' }, { path: 'a' }, 'Write', { file_path: 'a', content: 'x' }, 'Wrote a'],
  ['delete', { path: 'a' }, { deletedFile: 'a' }, 'Delete', { file_path: 'a' }, 'Deleted a'],
  ['grep', { pattern: 'x' }, { workspaceResults: matches }, 'Grep', { pattern: 'x' }, 'a.ts:3:x'],
  [
    'glob',
    { globPattern: '*', targetDirectory: '/w' },
    { files: ['a', 'b'] },
    'Glob',
    { pattern: '*', path: '/w' },
    'a\nb',
  ],
  ['ls', { path: '/w' }, { directoryTreeRoot: tree }, 'LS', { path: '/w' }, '/w/d/\n/w/a'],
  ['webSearch', { searchTerm: 'q' }, { references: [{ title: 'T', url: 'u' }] }, 'WebSearch', { query: 'q' }, 'T\nu'],
  ['webFetch', { url: 'u' }, { markdown: '# T' }, 'WebFetch', { url: 'u' }, '# T'],
  [
    'task',
    { prompt: 'p' },
    { conversationSteps: [{ assistantMessage: { text: 'ok' } }] },
    'Task',
    { prompt: 'p' },
    'ok',
  ],
  [
    'mcp',
    { serverIdentifier: 's', toolName: 't', args: { n: 1 } },
    { content: [{ text: { text: 'ok' } }] },
    'mcp__s__t',
    { n: 1 },
    'ok',
  ],
  ['semSearch', { query: 'q' }, { results: 'found' }, 'SemSearch', { query: 'q' }, 'found'],
  ['brandNew', { n: 1 }, { m: 2 }, 'BrandNew', { n: 1 }, '{"m":2}'],
])('a %s call is shown in the shared form', (kind, args, success, name, input, content) => {
  const started = call('started', 'id', { toolCallId: 'id', [`${kind}ToolCall`]: { args } });
  const completed = call('completed', 'id', { [`${kind}ToolCall`]: { result: { success } } });
  expect(parse([started, started, completed, completed]).messages).toEqual([
    { type: 'tool_use', tool: { id: 'id', name, input } },
    { type: 'tool_result', toolId: 'id', content, isError: false },
  ]);
});

test('a call with no start, in the older form, or with no end still appears whole', () => {
  const { messages } = parse([
    call('completed', 'a', { shellToolCall: { result: { rejected: { command: 'ls', reason: '' } } } }),
    call('started', 'b', { function: { name: 'lookup', arguments: '{"n":1}' } }),
  ]);
  expect(ofType(messages, 'tool_use').map(({ tool }) => tool)).toEqual([
    { id: 'a', name: 'Bash', input: { command: 'ls' } },
    { id: 'b', name: 'lookup', input: { n: 1 } },
  ]);
  expect(ofType(messages, 'tool_result')).toMatchObject([{ content: 'Rejected', isError: true }, { isError: true }]);
});
