import { z } from 'zod';

export const ExecutorInfo = z.object({
  name: z.string(),
  kind: z.string(),
  /** How many tasks may run there at once. Without it, any number. */
  capacity: z.int().min(1).optional(),
});
export type ExecutorInfo = z.infer<typeof ExecutorInfo>;
