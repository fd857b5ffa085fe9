import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { filterEntries, LOG_KINDS } from '../../src/web/conversation/log-filter.ts';
import { keyOf, Transcript } from '../../src/web/conversation/transcript.ts';

const numbered = (bodies) => bodies.map((body, index) => ({ seq: index + 1, at: '', runId: 'r1', ...body }));
const stream = (content) => ({ type: 'stream', content });
const call = (id, input = {}) => ({ type: 'tool_use', tool: { id, name: 'Bash', input } });
const result = (toolId, content, isError = false) => ({ type: 'tool_result', toolId, content, isError });

function entriesOf(events, seams) {
  const transcript = new Transcript(seams);
  for (const event of events) transcript.add(event);
  return transcript.entries;
}
const fold = (bodies) => entriesOf(numbered(bodies));

describe('folding events', () => {
  test('a run becomes its rows, with each answer beside what it answers', () => {
    const decision = { outcome: 'applied', requested: 'a', effective: 'a' };
    const entries = fold([
      { type: 'message', content: 'Go', from: 'user' },
      { type: 'status', status: 'running' },
      { type: 'run_started', number: 1, executor: 'local' },
      { type: 'model', decision },
      { type: 'thinking', content: 'Hm' },
      { type: 'thinking', content: 'm.' },
      call('one'),
      call('two'),
      { type: 'request', request: { kind: 'permission', id: 'p' } },
      { type: 'request_settled', requestId: 'p', reply: { decision: 'allow' } },
      result('two', 'second'),
      result('one', 'first'),
      stream('All '),
      stream('done.'),
      { type: 'complete', content: 'All done.' },
      { type: 'run_ended', status: 'completed' },
    ]);
    expect(entries).toMatchObject([
      { type: 'message' },
      { type: 'run_started', decision },
      { type: 'thinking', content: 'Hmm.' },
      { tool: { id: 'one' }, result: { content: 'first' } },
      { tool: { id: 'two' }, result: { content: 'second' } },
      { type: 'request', settled: { reply: { decision: 'allow' } } },
      { type: 'stream', content: 'All done.' },
      { type: 'run_ended' },
    ]);
  });

  test('the end of a run closes what it left open, and the next run may use the same ids', () => {
    const entries = fold([
      call('one'),
      { type: 'request', request: { kind: 'question', id: 'q' } },
      { type: 'run_ended', status: 'stopped' },
      call('one'),
      result('one', 'later'),
    ]);
    expect(entries).toMatchObject([{ abandoned: true }, { abandoned: true }, {}, { result: { content: 'later' } }]);
    expect(entries[0].result).toBeUndefined();
  });

  test('a result whose call is on an older page is still shown', () => {
    expect(fold([result('gone', 'text')])).toMatchObject([{ type: 'tool_result', content: 'text' }]);
  });

  test('only the entry that changes is replaced', () => {
    const transcript = new Transcript();
    const [first, ...rest] = numbered([call('one'), stream('a'), stream('b')]);
    transcript.add(first);
    const [before] = transcript.entries;
    for (const event of rest) transcript.add(event);
    expect(transcript.entries[0]).toBe(before);
  });
});

describe('long replies', () => {
  test('however text is cut into deltas, it is all there once, in rows of bounded size', () => {
    const delta = fc.constantFrom(
      'word ',
      'x'.repeat(700),
      '.\n\nNext',
      '\n',
      '\n\n',
      ' ',
      'one 😀 burst '.repeat(3000),
    );
    fc.assert(
      fc.property(fc.array(delta, { minLength: 1, maxLength: 100, size: 'max' }), (deltas) => {
        const entries = fold(['Start', ...deltas].map(stream));
        expect(entries.map(({ content }) => content).join('')).toBe(`Start${deltas.join('')}`);
        expect(Math.max(...entries.map(({ content }) => content.length))).toBeLessThan(17_000);
        expect(new Set(entries.map(keyOf)).size).toBe(entries.length);
      }),
      { seed: 1, numRuns: 60 },
    );
  });

  test('a code block stays whole, or else goes on as a code block', () => {
    const code = (lines) => [stream('```js\n'), ...Array(lines).fill(stream('first();\n\nsecond();\n')), stream('```')];
    expect(fold(code(300))).toHaveLength(1);
    const parts = fold(code(2000));
    expect(parts.length).toBeGreaterThan(1);
    for (const { content } of parts) expect(content).toMatch(/^```js\n/);
  });

  test('rows keep their keys when older events are put before them', () => {
    const events = numbered(Array(900).fill(stream('The end of one.\n\nThe start of another. ')));
    const shown = entriesOf(events.slice(437)).slice(1);
    const keys = entriesOf(events, new Set(shown.map(({ seq }) => seq))).map(({ seq }) => seq);
    expect(shown.length).toBeGreaterThan(2);
    expect(keys).toEqual(expect.arrayContaining(shown.map(({ seq }) => seq)));
  });
});

test('a search finds text across deltas and in calls, and a kind narrows it', () => {
  const entries = fold([
    stream('The nee'),
    stream('dle is here.'),
    call('one', { command: 'grep NEEDLE' }),
    call('two'),
    result('two', 'cut short', true),
  ]);
  const seqs = (filter, foundWhole = []) =>
    filterEntries(entries, { search: '', raw: false, ...filter }, new Set(foundWhole)).map(({ seq }) => seq);
  const kind = (label) => LOG_KINDS.find((one) => one.label === label);
  expect(seqs({ search: 'needle' })).toEqual([1, 3]);
  expect(seqs({ search: 'needle' }, [5])).toEqual([1, 3, 4]);
  expect(seqs({ search: 'needle', kind: kind('Tool calls') })).toEqual([3]);
  expect(seqs({ kind: kind('Warnings and errors') })).toEqual([4]);
  expect(seqs({ search: 'r1' })).toEqual([]);
});
