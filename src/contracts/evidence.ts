import { z } from 'zod';

const count = z.int().min(0);
const testNames = z.array(z.string().max(500)).max(100);

/** What a run of the check said about its tests. A figure that it did not give is absent. */
export const TestTally = z.object({
  /** Passed or failed. Skipped tests don't count. */
  ran: count.optional(),
  failed: count.optional(),
  /** Go packages that ran tests: all that `go test` says without `-v`. */
  packages: count.optional(),
  /** Files that node:test counted as one passing test, since they ran none. */
  emptyFiles: count.optional(),
  failedTests: testNames.optional(),
  /** It said that a coverage threshold was missed. */
  lacksCoverage: z.boolean().optional(),
});
export type TestTally = z.infer<typeof TestTally>;

/** What a passing check is worth for one tree. */
export const Evidence = z
  .object({
    /** The base's test side on the task's code. */
    baseTests: z.enum(['passed', 'failed', 'unchanged', 'unknown']),
    /** The task's test side on the base's code. */
    newTests: z.enum(['fail_without_change', 'pass_without_change', 'none', 'unknown']),
    testCount: z.object({ base: count.optional(), task: count.optional() }).optional(),
    /** How many of the base's tests still run. Present if the task's count is missing, or new tests make up for a loss. */
    existingTestsRun: count.optional(),
    /** The same tree both failed and passed. */
    flaky: z.boolean().optional(),
    flakyTests: testNames.optional(),
    /** Those of the base's tests that fail on the task's code. */
    failedTests: testNames.optional(),
    /** How many of the new tests fail on the base's code. */
    newTestsFailing: count.optional(),
  })
  .meta({ id: 'Evidence' });
export type Evidence = z.infer<typeof Evidence>;

export const FlakyTest = z.object({
  projectId: z.string(),
  /** The check's command, where its output named no test. */
  name: z.string(),
  /** Trees on which it both failed and passed. */
  times: z.int(),
  lastAt: z.string(),
});
export type FlakyTest = z.infer<typeof FlakyTest>;
