import { gaps } from '../contracts/catalog/gaps.ts';
import type { TestTally } from '../contracts/evidence.ts';
import { formatDuration } from '../contracts/figures.ts';
import type { ProjectSettings } from '../contracts/projects.ts';
import { counted, listSome, listTests } from '../contracts/text.ts';
import type { Tried } from '../contracts/worker-jobs.ts';

const SLOW_CHECK_MS = 60_000;

/** The count that stands for a run's tests. */
export const testsRan = ({ checked: { tests } }: Pick<Tried, 'checked'>) => tests?.ran ?? tests?.packages;

export function countingGap({ ran, packages }: TestTally = {}) {
  if (ran !== undefined) return undefined;
  return packages === undefined ? gaps.notCounted() : gaps.onlyPackagesCounted();
}

function countOf({ ran, packages }: TestTally = {}): string {
  if (ran !== undefined) return `ran ${counted(ran, 'test')}`;
  return packages === undefined ? 'gave no sign of having run a test' : `tested ${counted(packages, 'package')}`;
}

/** Every landing is checked, so a slow check sets the pace of a night. */
function paceOf(checkMs: number, { quickCheck, checkConcurrency, mergeConcurrency = 1 }: ProjectSettings) {
  const perHour = Math.max(Math.round((3_600_000 * mergeConcurrency) / checkMs), 1);
  return [
    `That allows about ${counted(perHour, 'landing')} an hour, and fewer for tasks that change tests.`,
    !quickCheck && 'Set `quickCheck` to a fast part of it, which then runs after each run.',
    !checkConcurrency && 'Set `checkConcurrency` to how many such checks this machine can run at once.',
  ]
    .filter(Boolean)
    .join(' ');
}

/** What a try of these settings showed. `tests` are the base's test files. */
export function describeTrial(tried: Tried, base: string, settings: ProjectSettings, tests: string[]): string[] {
  const { checked, setupMs, checkMs } = tried;
  const ran = countOf(checked.tests);
  const failing = checked.tests?.failedTests?.length ? ` Failing: ${listTests(checked.tests.failedTests)}.` : '';
  const folders = [...new Set(tests.map((path) => (path.includes('/') ? `${path.split('/')[0]}/` : 'the top folder')))];
  return [
    settings.setup?.trim() &&
      `Setup took ${formatDuration(setupMs)}. ${settings.cache ? 'The cache saves that for each task.' : 'Each task and each merge runs it.'}`,
    `The check took ${formatDuration(checkMs)}, and ${ran}.`,
    checked.passed && !checked.flaky && checkMs >= SLOW_CHECK_MS && paceOf(checkMs, settings),
    checked.passed ? `${base} passes.` : `${base} is red.${failing} Auto mode's tasks wait until it passes.`,
    checked.flaky && 'It passed only on a second try, so it is flaky.',
    checked.changed?.length && `The check changes ${listSome(checked.changed, 5)}, so no merge can pass it.`,
    tests.length > 0 &&
      `The test side is ${counted(tests.length, 'file')} in ${listSome(folders, 5)}, with what the check runs. A task that weakens it waits for you.`,
    settings.land === 'pull-request'
      ? 'Tasks land by pull request.'
      : `Tasks land on your local ${base}, and nothing is pushed. For pull requests, set \`land\` to \`pull-request\`.`,
  ].flatMap((sentence) => sentence || []);
}
