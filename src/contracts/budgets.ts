import { z } from 'zod';
import { clearable } from './values.ts';

/** Work pauses when any one of these is reached. */
export const Budget = z.strictObject({
  usd: z.number().positive().max(1_000_000).optional(),
  /** Input and output. Cached tokens are not counted. */
  tokens: z.int().positive().optional(),
  /** Time in runs. */
  minutes: z.number().positive().max(1_000_000).optional(),
});
export type Budget = z.infer<typeof Budget>;

/** An amount that is left out stays. `null` clears one amount, or all. */
export const BudgetChange = z.strictObject(clearable(Budget.shape)).nullish();
export type BudgetChange = z.infer<typeof BudgetChange>;

/** An amount that no run reported is absent, never zero. */
export const Spending = z.object({
  usd: z.number().optional(),
  tokens: z.number().optional(),
  minutes: z.number(),
  /** Runs that `usd` leaves out, since their cost is unknown. */
  runsWithoutCost: z.int(),
  runsWithoutTokens: z.int(),
});
export type Spending = z.infer<typeof Spending>;
