import { errors } from '../contracts/catalog/errors.ts';
import { holdingFlags } from '../contracts/flags.ts';
import type { Checked } from '../contracts/worker-jobs.ts';
import { type Findings, type RunCheck, withFlakes } from '../evidence/findings.ts';
import { gatherEvidence } from '../evidence/gather.ts';
import { reviewFlags } from '../evidence/review-flags.ts';
import type { Rules } from '../evidence/test-side.ts';
import { changedFiles } from '../git/diffs.ts';
import type { Git } from '../git/git.ts';
import { treeOf } from '../git/repository.ts';
import { evidenceOf } from '../lifecycle/check-state.ts';
import type { MergeAttempt, TaskRecord } from '../store/records.ts';

interface Candidate {
  task: TaskRecord;
  attempt: MergeAttempt;
  tree: string;
  /** The settings of the commit that it would land on. */
  rules: Rules;
}

/**
 * The verdict on a candidate that has been checked. Unattended, the evidence is gathered again for the very commit
 * that would land: the base may have gained tests and rules, and the task's own check ran where its agent could write.
 */
export async function judgeCandidate(
  git: Git,
  { task, attempt, tree, rules }: Candidate,
  run: RunCheck,
): Promise<MergeAttempt> {
  const { onto: from, commit: to = from, check: command = '' } = attempt;
  const { unattended, kind } = task.merge ?? {};
  const own = (await run(tree, 'task')) as Checked;
  const earlier = kind === 'merge' ? evidenceOf(task) : undefined;
  if (!own.passed) {
    const onBase = unattended && !task.fixesBase ? await run(await treeOf(git, from), 'base') : undefined;
    const redBase = onBase?.passed === false ? { command, output: onBase.output } : undefined;
    const error = errors.mergedCheckFailed(task, command, own.output, own.tests?.failedTests).info;
    return { ...attempt, stage: 'failed', error, redBase, evidence: earlier };
  }
  if (!unattended) {
    // A person has decided, so no run is made for the evidence alone.
    const known = earlier ?? (await gatherEvidence(git, { from, to, rules, skip: ['base_tests', 'new_tests'] }, run));
    return { ...attempt, stage: 'passed', evidence: kind === 'merge' ? withFlakes(known, own.flaky) : undefined };
  }

  const isKnownToChange = task.mayChangeTests && earlier?.baseTests === 'failed';
  const skip = isKnownToChange ? (['new_tests', 'base_tests'] as const) : (['new_tests'] as const);
  const found = await gatherEvidence(git, { from, to, rules, own, skip }, run);
  const ofFiles = await reviewFlags(git, { from, to, files: await changedFiles(git, from, to) }, rules);
  const kept = isKnownToChange
    ? earlier.flags.filter((flag) => flag.kind === 'tests_weakened' && !flag.alwaysHolds)
    : [];
  const evidence: Findings = {
    ...earlier,
    // It was a count of an older base's tests.
    ...(!isKnownToChange && { existingTestsRun: undefined }),
    ...found,
    ...(isKnownToChange && { baseTests: 'failed' }),
    ...(earlier && !earlier.incomplete && { newTests: earlier.newTests }),
    flags: [...found.flags, ...kept.filter(({ kind }) => !found.flags.some((flag) => flag.kind === kind)), ...ofFiles],
  };
  const [holding] = holdingFlags(evidence.flags, task.mayChangeTests);
  const error = holding && errors.flaggedAtLanding(task.id, holding).info;
  return {
    ...attempt,
    stage: error ? 'failed' : 'passed',
    error,
    evidence: withFlakes(evidence, own.flaky),
    isFlagged: error && true,
  };
}
