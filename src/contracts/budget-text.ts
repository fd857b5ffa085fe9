import type { Budget, Spending } from './budgets.ts';

export const MEASURES = ['usd', 'tokens', 'minutes'] as const;
export type Measure = (typeof MEASURES)[number];

const figure = (amount: number, digits: number) => amount.toLocaleString('en', { maximumFractionDigits: digits });

export function describeAmount(measure: Measure, amount: number): string {
  if (measure === 'usd') return `$${amount > 0 && amount < 0.01 ? figure(amount, 6) : amount.toFixed(2)}`;
  if (measure === 'tokens') return `${figure(amount, 0)} ${amount === 1 ? 'token' : 'tokens'}`;
  return amount < 1 ? `${figure(amount * 60, 0)} s` : `${figure(amount, 1)} min`;
}

/** Empty when there is none. */
export function describeBudget(budget: Budget = {}): string {
  return MEASURES.flatMap((measure) => (budget[measure] ? describeAmount(measure, budget[measure]) : [])).join(', ');
}

export function describeSpending({ usd, tokens, minutes, runsWithoutCost, runsWithoutTokens }: Spending): string {
  if (minutes === 0) return 'nothing';
  const part = (measure: Measure, name: string, amount: number | undefined, unreported: number) =>
    amount === undefined ? `${name} unknown` : `${unreported > 0 ? 'at least ' : ''}${describeAmount(measure, amount)}`;
  return [
    part('usd', 'cost', usd, runsWithoutCost),
    part('tokens', 'tokens', tokens, runsWithoutTokens),
    describeAmount('minutes', minutes),
  ].join(', ');
}
