import { join, split } from 'shlex';
import type { ExecutorField } from '../../contracts/executors.ts';
import { splitList } from '../lib/format.ts';

const list = (text: string) => splitList(text, /[\s,]+/);

/** The value of a setting, from the text in its box. The server says what is wrong with one that makes no sense. */
export function parsedValue({ type }: ExecutorField, text: string): unknown {
  if (type === 'number') return /^\d+$/.test(text) ? Number(text) : text;
  if (type === 'list') return list(text);
  if (type === 'arguments') return split(text);
  if (type === 'labels') return Object.fromEntries(list(text).map((pair) => [...pair.split('='), '']));
  return text;
}

export function shownValue({ type }: ExecutorField, value: unknown): string {
  if (Array.isArray(value)) return type === 'arguments' ? join(value) : value.join(', ');
  if (value && typeof value === 'object')
    return Object.entries(value)
      .map((pair) => pair.join('='))
      .join(', ');
  return String(value ?? '');
}
