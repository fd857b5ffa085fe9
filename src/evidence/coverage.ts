import { changedLines } from './changed-lines.ts';
import type { Gathering, RunOutcome } from './findings.ts';

const IMPORT_OR_PUNCTUATION =
  /^(import\s|from \S+ import |(const|let|var) [^=]+= require\([^()]+\);?$|[\s{}()[\],;]*$)/;

/** New code is not covered without its new tests, which is no fault of the task. */
export async function failsOnlyOnCoverage({ onBase }: Gathering, { passed, tests = {} }: RunOutcome): Promise<boolean> {
  if (passed || !tests.lacksCoverage || tests.failed || !tests.ran) return false;
  const base = await onBase();
  return base.passed === true && tests.ran >= (base.tests?.ran ?? Number.POSITIVE_INFINITY);
}

/** The threshold may have kept a later part of the check from running, whose tests must not have been weakened. */
export async function onlyAddsTests({ git, from, to, trees }: Gathering, paths: string[]): Promise<boolean> {
  const lines = await changedLines(git, from, to);
  return [...trees.testPaths, ...paths].every((path) =>
    lines.get(path)?.removed.every((line) => IMPORT_OR_PUNCTUATION.test(line)),
  );
}
