import { statSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { notices } from '../../contracts/catalog/warnings.ts';
import type { TestTally } from '../../contracts/evidence.ts';
import type { Checked, CheckJob } from '../../contracts/worker-jobs.ts';
import { RunnerOutput } from '../../evidence/runner-output.ts';
import type { Git } from '../../git/git.ts';
import { decodeText } from '../../platform/files.ts';
import type { JobContext } from './job-context.ts';
import type { CommandOutcome } from './project-command.ts';

const REPORT_BYTES = 100 * 1024 * 1024;

/** `tree` is the one that the run started from. */
type RunOnce = (listen: (output: string) => void) => Promise<CommandOutcome & { tree: string }>;

/** Runs the check until it passes or its retries are spent, and counts its tests. */
export async function runCheck(
  { retries = 0, testReport }: CheckJob,
  git: Git,
  context: JobContext,
  runOnce: RunOnce,
): Promise<Checked> {
  const failures: Checked[] = [];
  for (;;) {
    const printed = new RunnerOutput();
    const earlier = testReport ? await findReports(git, testReport) : undefined;
    const { tree, passed, problem, output } = await runOnce((text) => printed.add(text));
    const said = printed.tally();
    const tests =
      testReport && earlier
        ? { ...(await readReports(git, testReport, earlier)), lacksCoverage: said.lacksCoverage }
        : said;
    if (passed) {
      const same = failures.filter((failure) => failure.tree === tree);
      const names = [...new Set(same.flatMap((failure) => failure.tests?.failedTests ?? []))].slice(0, 100);
      return { tree, passed, output: '', tests, flaky: same.length > 0 ? names : undefined };
    }
    const failure = { tree, passed, output: `${output}\n\nThe check ${problem}.`.trim(), tests };
    if (failures.push(failure) > retries) return failure;
    context.emit({ type: 'notice', ...notices.checkRerun(problem) });
  }
}

/** Path -> what tells one writing of the file from the next. */
async function findReports(git: Git, glob: string): Promise<Map<string, string>> {
  const paths = await git.list(['ls-files', '-z', '--cached', '--others', '--', `:(glob)${glob}`]);
  return new Map(
    paths.flatMap((path): [string, string][] => {
      const file = statSync(join(git.cwd, path), { throwIfNoEntry: false });
      return file?.isFile() && file.size <= REPORT_BYTES ? [[path, `${file.ino} ${file.ctimeMs} ${file.size}`]] : [];
    }),
  );
}

/** A report that this run did not write says nothing about it. */
async function readReports(git: Git, glob: string, earlier: Map<string, string>): Promise<TestTally> {
  const { tallyOfReports } = await import('../../evidence/junit.ts');
  const written = [...(await findReports(git, glob))].filter(([path, version]) => earlier.get(path) !== version);
  const reports: string[] = [];
  for (const [path] of written) reports.push(await decodeText(await readFile(join(git.cwd, path))));
  return tallyOfReports(reports);
}
