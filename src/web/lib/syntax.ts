import { common, createLowlight } from 'lowlight';

export interface Token {
  text: string;
  className?: string;
}

/** Beyond this, the text is minified or generated, and colouring it would hold up the page. */
export const LONGEST_LINE = 1000;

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

export function knowsLanguage(language: string): boolean {
  return /^[a-z0-9+]+$/.test(language) && language !== 'constructor' && lowlight.registered(language);
}

export function tokenize(language: string, texts: string[]): Token[][] {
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
