import { z } from 'zod';
import { LIMITS } from './limits.ts';
import { Task } from './tasks.ts';

export const Proposal = z.strictObject({
  prompt: z.string().describe('What to do, written for an agent that has not seen this conversation'),
  title: z.string().trim().min(1).max(LIMITS.titleLength).optional().describe('A short title for the card'),
  afterThisTask: z.boolean().optional().describe("True if it needs this task's changes to have landed first"),
});
export type Proposal = z.infer<typeof Proposal>;

export const ProposedTask = Task.pick({ id: true, title: true, status: true, proposed: true });
export type ProposedTask = z.infer<typeof ProposedTask>;

/** All that an agent's credential can read. */
export const OwnTask = Task.pick({
  id: true,
  title: true,
  prompt: true,
  status: true,
  branch: true,
  baseBranch: true,
  labels: true,
  check: true,
  checkResult: true,
}).extend({ proposals: z.array(ProposedTask), proposalsLeft: z.int() });
export type OwnTask = z.infer<typeof OwnTask>;
