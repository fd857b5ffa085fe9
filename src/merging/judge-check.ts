import { type RunCheck, type RunOutcome, type Subject, withFlakes } from '../evidence/findings.ts';
import { gatherEvidence } from '../evidence/gather.ts';
import type { Git } from '../git/git.ts';
import { treeOf } from '../git/repository.ts';
import type { StoredCheck } from '../store/records.ts';
import { type First, stored } from './own-check.ts';

interface Terms extends Subject {
  /** The base without the tasks that this one is stacked on. */
  base: string;
  /** What `run` runs. After a quick check that passed, it is the full one. */
  command: string;
}

/** What a task's own check is worth: the evidence for a pass, and for a failure whether the base fails too. */
export async function judgeCheck(
  git: Git,
  { base, command, ...subject }: Terms,
  first: First,
  run: RunCheck,
): Promise<StoredCheck> {
  const failure = async (result: StoredCheck): Promise<StoredCheck> => {
    const onBase = await run(await treeOf(git, base), 'base');
    return { ...result, baseFails: onBase.passed === false || undefined };
  };
  if (!first.passed) return failure(stored(first));

  // The evidence may need the full check of these files. If that fails, the quick one's pass is void.
  let full: RunOutcome | undefined;
  const untilFailure: RunCheck = async (tree, purpose) => {
    if (full?.passed === false) return { error: 'The check failed.' };
    const outcome = await run(tree, purpose);
    if (tree === first.tree) full = outcome;
    return outcome;
  };
  const own = command === first.command ? { ...first, output: '' } : undefined;
  const evidence = await gatherEvidence(git, { ...subject, own }, untilFailure);
  const passed = full?.passed ? { ...first, command, quick: undefined } : first;
  if (full?.passed !== false) return { ...stored(passed), evidence: withFlakes(evidence, first.flaky) };
  const { tree, at } = first;
  return failure({ command, passed: false, tree, at, output: full.output, failedTests: full.tests?.failedTests });
}
