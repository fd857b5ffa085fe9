import { z } from 'zod';

export const ExecutorInfo = z.object({ name: z.string(), kind: z.string() });
export type ExecutorInfo = z.infer<typeof ExecutorInfo>;
