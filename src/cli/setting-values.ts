import type { z } from 'zod';
import { commaList } from './fields.ts';
import { usageError } from './help.ts';
import { oneLine } from './terminal/text.ts';

type Shape = Record<string, z.ZodType>;

/** The setting that a typed name means: `repair-attempts` and `repairAttempts` are the same. */
export function settingKey(shape: Shape, typed: string): string {
  const keys = Object.keys(shape);
  const key = keys.find((candidate) => candidate.toLowerCase() === typed.replace(/[-_]/g, '').toLowerCase());
  if (!key) throw usageError(`There is no setting named '${typed}'.`, `The settings are ${keys.join(', ')}.`);
  return key;
}

/** The change that `KEY VALUE` asks for. The schema says whether the value is text, a number or a list. */
export function settingChange(shape: Shape, typed: string, text: string): Record<string, unknown> {
  const key = settingKey(shape, typed);
  const readings = [text, parseJson(text) ?? text, commaList(text)].map((value) => shape[key]?.safeParse(value));
  const accepted = readings.find((reading) => reading?.success);
  if (accepted) return { [key]: accepted.data };
  throw usageError(`'${text}' is not a valid ${key}. ${readings[1]?.error?.issues[0]?.message}.`);
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function describeValue(value: unknown): string {
  if (value === undefined || value === '' || (Array.isArray(value) && value.length === 0)) return 'none';
  if (Array.isArray(value)) return value.map(describeValue).join(', ');
  return oneLine(typeof value === 'string' ? value : JSON.stringify(value));
}
