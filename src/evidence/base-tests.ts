import { listSome } from '../contracts/text.ts';
import { failsOnlyOnCoverage, onlyAddsTests } from './coverage.ts';
import type { Gathering, RunOutcome } from './findings.ts';
import { evidenceFlags } from './flags.ts';
import { compareWithBase, countExistingTests } from './test-counts.ts';

/** The base's test side, on the task's code. */
export async function tryBaseTests(gathering: Gathering): Promise<void> {
  const { trees, baseTree, found, skip } = gathering;
  if (skip?.includes('base_tests') || found.baseTests === 'failed') return;
  const passed = trees.baseTests && (await runOn(gathering, trees.baseTests, trees.testPaths));
  if (passed) {
    found.baseTests = 'passed';
    await compareWithBase(gathering, passed);
    await countExistingTests(gathering, passed);
  }
  for (const { tree, paths } of passed || !trees.baseTests ? trees.baseHelpers : [])
    if (tree !== baseTree && found.flags.length === 0) await runOn(gathering, tree, paths);
}

/** Gives the outcome if the tests pass. `paths` are those that were put back. */
async function runOn(gathering: Gathering, tree: string, paths: string[]): Promise<RunOutcome | undefined> {
  const { side, taskTree, found, outcomeOf, onBase, addFlag } = gathering;
  const outcome = await outcomeOf(tree, 'base_tests');
  const rewritten = outcome.changed?.filter(side.has) ?? [];
  const giveUp = (cause: string) => {
    found.baseTests = 'unknown';
    addFlag(evidenceFlags.testsUnknown(paths, cause));
    return undefined;
  };
  if (outcome.error) return giveUp(outcome.error);
  if (rewritten.length > 0) return giveUp(`The check rewrote ${listSome(rewritten, 5)}.`);
  if (outcome.passed) return outcome;
  if (await failsOnlyOnCoverage(gathering, outcome))
    return (await onlyAddsTests(gathering, paths))
      ? outcome
      : giveUp('No test failed, but the check stopped at its coverage threshold, and the task changes existing tests.');
  // Many runners fail when they find no tests, and a project's first tests weaken nothing.
  if (side.isEmpty() && (await onBase()).passed === false) return undefined;
  Object.assign(found, { baseTests: 'failed', failedTests: outcome.tests?.failedTests });
  // If its own tests fail too, nothing was weakened, and the check itself will keep it from landing.
  if ((await outcomeOf(taskTree, 'task')).passed !== false)
    addFlag(evidenceFlags.testsWeakened(paths, found.failedTests));
  return undefined;
}
