import { knowsLanguage, LONGEST_LINE, type Token, tokenize } from '../../lib/syntax.ts';
import type { PatchLine } from './patch.ts';

const coloured = new WeakMap<PatchLine[], Map<PatchLine, Token[]>>();

/** Each side is read as one text, so that a comment or a string may span lines. */
export function colourLines(path: string, lines: PatchLine[]): Map<PatchLine, Token[]> {
  const known = coloured.get(lines);
  if (known) return known;
  const tokens = new Map<PatchLine, Token[]>();
  coloured.set(lines, tokens);
  const language = path.toLowerCase().split(/[./]/).at(-1) ?? '';
  if (!knowsLanguage(language)) return tokens;
  for (const other of ['added', 'removed']) {
    const side = lines.filter(({ kind, text }) => kind !== other && text.length <= LONGEST_LINE);
    const found = tokenize(
      language,
      side.map(({ text }) => text),
    );
    for (const [index, line] of side.entries()) tokens.set(line, found[index] ?? [{ text: line.text }]);
  }
  return tokens;
}
