import { expect, test } from 'vitest';
import { changedPart, pairUp, parseHunks } from '../../src/web/review/diff/patch.ts';
import { colourLines } from '../../src/web/review/diff/syntax.ts';
import { treeRows } from '../../src/web/review/diff/tree-rows.ts';

const patch = (...rows) => ['diff --git a/f b/f', '--- a/f', '+++ b/f', ...rows, ''].join('\n');

test('lines get their numbers, even those that look like headers, end in CR or lack a line end', () => {
  const hunks = parseHunks(
    patch(
      ...['@@ -9,2 +10,2 @@ f(-1 +2)', ' same\r', '--- gone', '+++ come', '\\ No newline at end of file'],
      ...['diff --git a/f/inner b/f/inner', '--- /dev/null', '+++ b/f/inner', '@@ -0,0 +1 @@', '+other'],
    ),
  );
  expect(hunks.flatMap(({ lines }) => lines)).toEqual([
    { kind: 'context', text: 'same', old: 9, new: 10 },
    { kind: 'removed', text: '-- gone', old: 10 },
    { kind: 'added', text: '++ come', new: 11, unended: true },
  ]);
});

test('a replaced line stands beside its replacement, with the word that changed', () => {
  const [{ lines }] = parseHunks(
    patch('@@ -1,2 +1,3 @@', '-return Math.rond(x);', '+return Math.round(x);', ' }', '+end'),
  );
  expect(pairUp(lines).map(({ left, right }) => [left?.old, right?.new])).toEqual([
    [1, 1],
    [2, 2],
    [undefined, 3],
  ]);
  expect(lines[1].text.slice(...changedPart(lines[1]))).toBe('round');
  expect(changedPart(lines[3])).toBeUndefined();
});

test('colouring keeps the text, carries a comment across lines, and leaves unknown files plain', () => {
  const rows = ['@@ -1,3 +1,3 @@', ' /* a', '-old <b> & */', '+new <b> & */', ' const a = `x`;'];
  const [{ lines }] = parseHunks(patch(...rows));
  const tokens = colourLines('src/a.ts', lines);
  const joined = (line) => tokens.get(line).reduce((all, { text }) => all + text, '');
  expect(lines.map(joined)).toEqual(lines.map(({ text }) => text));
  expect(tokens.get(lines[2])[0].className).toContain('italic');
  for (const path of ['LICENSE', 'a.constructor', '__proto__']) expect(colourLines(path, [...lines]).size).toBe(0);
});

test('the tree joins lone folders, and hides what is in a closed one', () => {
  const paths = ['a', 'a/b/c/one', 'a/b/c/two', 'a/b/cd/three', 'z/four'];
  const drawn = (...closed) =>
    treeRows(paths, new Set(closed)).map(({ name, depth, index }) => `${' '.repeat(depth)}${name}${index ?? '/'}`);
  expect(drawn()).toEqual(['a0', 'a/b/', ' c/', '  one1', '  two2', ' cd/', '  three3', 'z/', ' four4']);
  expect(drawn('a/b/')).toEqual(['a0', 'a/b/', 'z/', ' four4']);
});
