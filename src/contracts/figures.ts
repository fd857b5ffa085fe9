import type { Reported, Share } from './insights.ts';

const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 });

export const formatTokens = (tokens: number) => compact.format(tokens);

export function percentOf({ count, of }: Share): string | undefined {
  // Only all is 100%, and only none is 0%.
  const percent = Math.min(Math.max(Math.round((100 * count) / of), count > 0 ? 1 : 0), count < of ? 99 : 100);
  return of > 0 ? `${percent}%` : undefined;
}

/** A sum that lacks some of the `runs` is only a lower bound, and says so. */
export function describeReported(figure: Reported, runs: number, format: (total: number) => string): string {
  if (figure.total === undefined) return runs > 0 ? 'unknown' : '–';
  const text = format(figure.total);
  if (figure.runs >= runs) return text;
  // "At least less than a cent" would say nothing.
  return `≥ ${text.startsWith('<') ? format(0) : text}`;
}

export function formatBytes(bytes: number): string {
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), 4);
  const amount = bytes / 1000 ** power;
  return `${amount.toFixed(power > 0 && amount < 10 ? 1 : 0)} ${['B', 'kB', 'MB', 'GB', 'TB'][power]}`;
}
