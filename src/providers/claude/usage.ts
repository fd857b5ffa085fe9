import type { SDKResultMessage } from '@anthropic-ai/claude-agent-sdk';
import { z } from 'zod';
import type { Usage } from '../../contracts/conversations.ts';

const Figures = z.object({
  inputTokens: z.number(),
  outputTokens: z.number(),
  cacheReadInputTokens: z.number(),
  cacheCreationInputTokens: z.number(),
  thinkingTokens: z.number().optional(),
  costUSD: z.number(),
});
type Figures = z.infer<typeof Figures>;
const FIELDS = Figures.keyof().options;

const ByModel = z.record(z.string(), Figures);
export type ByModel = z.infer<typeof ByModel>;

const Stated = z.object({ model_usage_since_last_result: ByModel });

export const readTotals = (value: unknown): ByModel => ByModel.safeParse(value).data ?? {};

/** What each model used in one turn. A result's totals count the whole session, also across a resume. */
export function usedInTurn(result: SDKResultMessage, before: ByModel): ByModel {
  // Newer versions state it, which stays right when a killed session lost its totals or one was used in a terminal.
  const stated = Stated.safeParse(result).data;
  if (stated) return stated.model_usage_since_last_result;
  const totals = readTotals(result.modelUsage);
  const restarted = Object.entries(before).some(
    ([model, old]) => (totals[model]?.outputTokens ?? 0) < old.outputTokens,
  );
  if (restarted) return totals;
  const used = Object.entries(totals).map(([model, figures]): [string, Figures] => {
    const rest = { ...figures };
    for (const field of FIELDS) if (rest[field] !== undefined) rest[field] -= before[model]?.[field] ?? 0;
    return [model, rest];
  });
  return Object.fromEntries(used.filter(([, figures]) => FIELDS.some((field) => figures[field])));
}

export function toUsage(used: ByModel): Usage | undefined {
  const models = Object.values(used);
  if (models.length === 0) return undefined;
  const sum = (field: keyof Figures) => models.reduce((total, figures) => total + (figures[field] ?? 0), 0);
  return {
    inputTokens: sum('inputTokens'),
    outputTokens: sum('outputTokens'),
    cacheReadTokens: sum('cacheReadInputTokens'),
    cacheWriteTokens: sum('cacheCreationInputTokens'),
    ...(sum('thinkingTokens') > 0 && { reasoningTokens: sum('thinkingTokens') }),
    costUsd: Number(sum('costUSD').toFixed(9)),
  };
}
