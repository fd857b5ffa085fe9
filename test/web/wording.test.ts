import { expect, test } from 'vitest';
import { plainWords, reword, withoutCommand } from '../../src/web/messages/wording.ts';

/** A link is in brackets, a control between stars, and a task after a hash. */
const shown = (text) =>
  reword(text)
    .map((part) => {
      if (typeof part === 'string') return part;
      if ('code' in part) return `\`${part.code}\``;
      if ('taskId' in part) return `#${part.taskId}`;
      return part.place ? `[${part.words}]` : part.isControl ? `*${part.words}*` : part.words;
    })
    .join('');

test.each([
  ['Waits for bc23df, x7k9mq to land.', 'Waits for #bc23df, #x7k9mq to land.'],
  ['Carry on with `signalbox task retry bc23df`.', 'Carry on with *Retry*.'],
  ['Review it, then run `signalbox task merge bc23df`.', 'Review it, then use *Merge*.'],
  ['Merge it yourself with `signalbox task merge bc23df`, or wait.', 'Merge it yourself, or wait.'],
  ['Ask the agent to fix it: `signalbox task resolve bc23df`.', 'Ask the agent to fix it.'],
  ['Undo it with `signalbox task rewind bc23df --undo`.', 'Undo it from [the Snapshots tab].'],
  ['Run `signalbox provider enable cursor`, or wait.', 'Go to [Settings → Cursor], or wait.'],
  ['`signalbox task show bc23df` says why.', '[The conversation] says why.'],
  ['Use --permissions ask, or `--permissions full`.', 'Use *Ask first*, or *Full access*.'],
  ['Retry later, or drop --exact-model.', 'Retry later, or drop [a profile’s exact model option].'],
])('%s is put in the words of the web', (text, expected) => expect(shown(text)).toBe(expected));

test.each([
  'Run `cursor-agent login`, then run `signalbox doctor`.',
  'git says: use --force. error: unknown option --model',
  'Pushed bc23df45 to signalbox/fix-bc23df, in /srv/bc23df/ and bc23df.txt.',
  'The check `test bc23df --base main` failed, with a stray ` too.',
])('%s stays as it is', (text) => expect(shown(text)).toBe(text));

test('a link to a tab goes to the task that the command names', () => {
  expect(reword('`signalbox task comment list bc23df`')).toMatchObject([
    { place: { taskTab: 'changes', taskId: 'bc23df' } },
  ]);
});

test.each([
  ['It is paused until you resume it: `signalbox provider resume cursor`.', 'It is paused until you resume it.'],
  ['Sign in, then run `signalbox provider resume cursor`.', 'Sign in.'],
  ['It failed. To go on without: `signalbox task edit bc23df --unset after`.', 'It failed.'],
  ['Auto mode is paused. Go on with `signalbox auto on`.', 'Auto mode is paused.'],
])('%s loses its command beside a button', (text, expected) => expect(withoutCommand(text)).toBe(expected));

test('a tooltip gets the same words as plain text', () => {
  expect(plainWords('Run `cursor-agent login`, then `signalbox task retry bc23df`.')).toBe(
    'Run cursor-agent login, then Retry.',
  );
});
