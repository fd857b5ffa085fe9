import { common, createLowlight } from 'lowlight';
import type { PatchLine } from './patch.ts';

export interface Token {
  text: string;
  className?: string;
}

/** Beyond this, the text is minified or generated, and colouring it would hold up the page. */
const LONGEST_LINE = 1000;

const lowlight = createLowlight(common);
lowlight.registerAlias({ xml: ['vue', 'svelte', 'htm'], scss: ['sass'], ruby: ['gemfile', 'rakefile'] });

const STYLES: [RegExp, string][] = [
  [/-(comment|quote)\b/, 'text-muted italic'],
  [/-(keyword|name|selector-tag|section|meta|bullet)\b/, 'text-accent'],
  [/-(string|regexp|code|link)\b/, 'text-success'],
  [/-(number|literal|type|built_in|symbol|selector-class)\b/, 'text-warning'],
  [/-(title|strong)\b/, 'font-semibold'],
  [/-subst\b/, 'text-ink'],
];

type Node = ReturnType<typeof lowlight.highlight>['children'][number];

function tokenize(language: string, texts: string[]): Token[][] {
  const lines: Token[][] = [[]];
  const walk = (node: Node, inherited?: string) => {
    if (node.type === 'element') {
      const className = STYLES.find(([pattern]) => pattern.test(String(node.properties.className)))?.[1];
      for (const child of node.children) walk(child, className ?? inherited);
    } else if (node.type === 'text') {
      for (const [index, text] of node.value.split('\n').entries()) {
        if (index > 0) lines.push([]);
        lines.at(-1)?.push({ text, className: inherited });
      }
    }
  };
  for (const node of lowlight.highlight(language, texts.join('\n')).children) walk(node);
  return lines;
}

const coloured = new WeakMap<PatchLine[], Map<PatchLine, Token[]>>();

/** Each side is read as one text, so that a comment or a string may span lines. */
export function colourLines(path: string, lines: PatchLine[]): Map<PatchLine, Token[]> {
  const known = coloured.get(lines);
  if (known) return known;
  const tokens = new Map<PatchLine, Token[]>();
  coloured.set(lines, tokens);
  const language = path.toLowerCase().split(/[./]/).at(-1) ?? '';
  if (!/^[a-z0-9+]+$/.test(language) || language === 'constructor' || !lowlight.registered(language)) return tokens;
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
