import { InvalidArgumentError } from 'commander';
import type { Measure } from '../contracts/budget-text.ts';

export const AMOUNTS = '5usd, 200k-tokens, 30min or 2h; repeatable';

const UNITS: [RegExp, Measure, number][] = [
  [/^(usd|dollars?|\$)$/, 'usd', 1],
  [/^tokens?$/, 'tokens', 1],
  [/^k[- ]?tokens?$/, 'tokens', 1000],
  [/^m[- ]?tokens?$/, 'tokens', 1_000_000],
  [/^(s|secs?|seconds?)$/, 'minutes', 1 / 60],
  [/^(mins?|minutes?)$/, 'minutes', 1],
  [/^(h|hours?)$/, 'minutes', 60],
];

type Amounts = Partial<Record<Measure, number>>;

/** A bare number, or `5m`, could be any of the three, so a unit is always asked for. */
export function budgetAmount(text: string, previous: Amounts = {}): Amounts {
  const typed = text
    .trim()
    .toLowerCase()
    .replace(/^\$(.*)$/, '$1usd');
  const [, figure, unit = ''] = /^(\d+(?:\.\d+)?|\.\d+)[- ]?(\D+)$/.exec(typed) ?? [];
  const [, measure, factor = 0] = UNITS.find(([pattern]) => pattern.test(unit)) ?? [];
  const amount = Number(figure) * factor;
  if (!measure || !(amount > 0))
    throw new InvalidArgumentError('Give an amount above zero with its unit, such as 5usd, 200k-tokens, 30min or 2h.');
  return { ...previous, [measure]: measure === 'tokens' ? Math.max(1, Math.round(amount)) : amount };
}
