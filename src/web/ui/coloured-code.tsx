import type { ReactNode } from 'react';
import { knowsLanguage, LONGEST_LINE, tokenize } from '../lib/syntax.ts';

/** A block is coloured again whenever a streamed reply adds to it. */
const LONGEST_BLOCK = 10_000;

export default function ColouredCode({ text, language }: { text: string; language: string }) {
  if (text.length > LONGEST_BLOCK || !knowsLanguage(language)) return text;
  const lines = text.split('\n');
  if (lines.some((line) => line.length > LONGEST_LINE)) return text;
  const parts: ReactNode[] = [];
  for (const [index, tokens] of tokenize(language, lines).entries()) {
    if (index > 0) parts.push('\n');
    for (const token of tokens) {
      parts.push(
        <span key={parts.length} className={token.className}>
          {token.text}
        </span>,
      );
    }
  }
  return parts;
}
