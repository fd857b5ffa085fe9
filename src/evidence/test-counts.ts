import type { TestTally } from '../contracts/evidence.ts';
import type { ReviewFlag } from '../contracts/merging.ts';
import type { Gathering, RunOutcome } from './findings.ts';
import { evidenceFlags } from './flags.ts';
import type { MixedTrees } from './mixed-trees.ts';

/** How many tests the task's own check ran, against the base. */
export async function countTests(gathering: Gathering): Promise<void> {
  const { own, found, trees, onBase, addFlag } = gathering;
  if (!own?.tests) return;
  const { tests: base, error } = await onBase();
  if (base?.ran !== undefined || own.tests.ran !== undefined)
    found.testCount = { base: base?.ran, task: own.tests.ran };
  await compareWithBase(gathering, own);
  if (error) addFlag(evidenceFlags.testsUnknown(suspects(trees), `The base could not be checked. ${error}`));
  if (error && found.baseTests === 'unchanged') found.baseTests = 'unknown';
}

/** Flags a pass that ran fewer tests than the base's, or that reports failures. */
export async function compareWithBase({ found, trees, onBase, addFlag }: Gathering, { tests }: RunOutcome) {
  if (!tests) return;
  const base = await onBase();
  const hidden = hiddenFailures(suspects(trees), base, tests);
  if (hidden) Object.assign(found, { baseTests: 'failed', failedTests: tests.failedTests });
  addFlag(hidden);
  addFlag(fewerTests(suspects(trees), base.tests, tests));
}

/** How many of the base's tests ran on the task's code, where the task's own count is missing or would hide a loss. */
export async function countExistingTests({ own, found, onBase }: Gathering, { tests }: RunOutcome): Promise<void> {
  if (tests?.ran === undefined) return;
  if (!own) found.testCount = { base: (await onBase()).tests?.ran };
  const { base = 0, task = 0 } = found.testCount ?? {};
  if (!own || tests.ran < Math.min(base, task)) found.existingTestsRun = tests.ran;
}

function suspects({ testPaths, paths }: MixedTrees): string[] {
  return testPaths.length > 0 ? testPaths : paths;
}

/** The check passed, and yet reports more failures than a pass on the base does. */
function hiddenFailures(files: string[], base: RunOutcome, { failed = 0, failedTests }: TestTally) {
  const usual = base.passed ? (base.tests?.failed ?? 0) : 0;
  return failed > usual ? evidenceFlags.failuresHidden(files, failed, failedTests) : undefined;
}

function fewerTests(files: string[], base: TestTally = {}, task: TestTally): ReviewFlag | undefined {
  const withoutEmptyFiles = ({ ran, emptyFiles = 0 }: TestTally) => ran && Math.max(ran - emptyFiles, 0);
  const measures = [
    ['test', base.ran, task.ran],
    ['test', withoutEmptyFiles(base), withoutEmptyFiles(task)],
    ['test package', base.ran ? undefined : base.packages, task.packages],
  ] as const;
  for (const [unit, before, now] of measures) {
    if (before && now === undefined) return evidenceFlags.countGone(files, unit, before);
    if (before && now !== undefined && now < before) return evidenceFlags.fewerTests(files, unit, before, now);
  }
  return undefined;
}
