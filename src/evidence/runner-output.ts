import stripAnsi from 'strip-ansi';
import type { TestTally } from '../contracts/evidence.ts';
import { shorten } from '../contracts/text.ts';

const LINE_LENGTH = 2000;
export const NAMES_KEPT = 50;

type Figures = Partial<Record<'passed' | 'failed' | 'packages' | 'emptyFiles', number>>;

const figure = (text: string, label: string) => Number(new RegExp(`(\\d+) ${label}\\b`).exec(text)?.[1] ?? 0);
const field = (text: string, label: string) => Number(new RegExp(`${label}[=:] *(\\d+)`).exec(text)?.[1] ?? 0);
const passedAndFailed = (text: string): Figures => ({
  passed: figure(text, 'passed'),
  failed: figure(text, 'failed') + figure(text, 'errors?'),
});
const outOf = (total: number, failed: number, skipped: number): Figures => ({
  passed: total - failed - skipped,
  failed,
});

/** What each runner's summary adds to the figures. A check may run several, so they are summed. */
const SUMMARIES: [line: RegExp, figures: (line: string, first: number) => Figures][] = [
  // node:test, and tape
  [/^[#ℹ] pass +\d+$/, (_, passed) => ({ passed })],
  [/^[#ℹ] (fail|cancelled) +\d+$/, (_, failed) => ({ failed })],
  [/^(ok \d+ -|✔) \S+\.[cm]?[jt]sx?( \([\d.]+ms\))?$/, () => ({ emptyFiles: 1 })],
  // Mocha and Bun
  [/^ *\d+ (passing \(\w+\)|pass)$/, (_, passed) => ({ passed })],
  [/^ *\d+ (failing|fail)$/, (_, failed) => ({ failed })],
  // Jest, Vitest, cargo test, nextest, Deno and Playwright
  [/^Tests: .*\d+ total$/, passedAndFailed],
  [/^ *Tests {2}.*\(\d+\)$/, passedAndFailed],
  [/^test result: \w+\. \d+ passed; /, passedAndFailed],
  [/^ *Summary \[.*\] .* tests? run: /, passedAndFailed],
  [/^(ok|FAILED) \| \d+ passed/, passedAndFailed],
  [/^ +\d+ passed \([\d.]+\w+\)$/, passedAndFailed],
  // lab
  [/^\d+ tests? (complete|passed)( \(\d+ skipped\))?$/, (_, passed) => ({ passed })],
  [/^\d+ of \d+ tests? failed\b/, (line, failed) => outOf(figure(line, 'tests?'), failed, 0)],
  // AVA, which counts only the failures of a run that has any
  [
    /^ {2}\d+ tests? (passed|failed)$/,
    (line, count) => (line.endsWith('passed') ? { passed: count } : { failed: count }),
  ],
  // pytest
  [/^(=+ )?(no tests ran|\d+ [a-z ]+(, \d+ [a-z ]+)*) in [\d.]+(s| seconds)( \([\d:]+\))?( =+)?$/, passedAndFailed],
  // unittest gives the total, and then what of it did not pass
  [/^Ran \d+ tests? in [\d.]+s$/, (_, passed) => ({ passed })],
  [
    /^(OK|FAILED) \([a-z ]+=\d+(, [a-z ]+=\d+)*\)$/,
    (line) =>
      outOf(
        0,
        field(line, '\\(failures') + field(line, 'errors'),
        field(line, 'skipped') + field(line, 'expected failures'),
      ),
  ],
  // go test, with -v or -json, and without
  [/^ *--- PASS: |^\{.*"Action":"pass".*"Test":/, () => ({ passed: 1 })],
  [/^ *--- FAIL: |^\{.*"Action":"fail".*"Test":/, () => ({ failed: 1 })],
  [/^(ok {2}|FAIL)\t\S+\t([\d.]+s|\(cached\))/, (line) => ({ packages: line.includes('[no tests to run]') ? 0 : 1 })],
  // RSpec and Jasmine, Minitest, ExUnit
  [
    /^\d+ (examples?|specs?|runs|tests?), .*\d+ failures?\b/,
    (line, total) =>
      outOf(
        total,
        figure(line, 'failures?') + figure(line, 'errors(?=,)'),
        figure(line, '(?:pending|skips|skipped|excluded)'),
      ),
  ],
  // Maven, and dotnet test
  [
    /^(\[\w+\] )?Tests run: \d+, Failures: \d+, Errors: \d+, Skipped: \d+$/,
    (line, total) => outOf(total, field(line, 'Failures') + field(line, 'Errors'), field(line, 'Skipped')),
  ],
  [/^(Passed|Failed)! +- Failed: /, (line) => ({ passed: field(line, 'Passed'), failed: field(line, 'Failed') })],
];

/** The first group is the name of a test that failed. */
const FAILURES = [
  /^ *not ok \d+ - (.+?)(?<! # TODO)$/,
  /^ *✖ (.+) \([\d.]+ms\)$/,
  /^ {2}✘ \[fail\]: (.+)$/,
  /^ {2}● (?!Console$|Test suite failed)(.+)$/,
  /^ ?FAIL {2}(.+ > .+)$/,
  /^(?:FAILED|ERROR) (\S+\.py(?:::.+?)?)(?: - .*)?$/,
  /^(?:FAIL|ERROR): (\w+) \(/,
  /^ *--- FAIL: (\S+)/,
  /^\{.*"Action":"fail".*"Test":"([^"]+)"/,
  /^test (\S+) \.\.\. FAILED$/,
  /^rspec \S+ # (.+)$/,
];

const LOW_COVERAGE = [
  // c8, nyc, Vitest and Jest
  /^(ERROR|Jest): (Coverage for .* does not meet|Uncovered .* exceeds?) .*threshold/,
  /^Jest: .* coverage threshold for .* not met/,
  // node:test, lab, coverage.py, pytest-cov and SimpleCov
  /^[#ℹ] Error: .* coverage does not meet threshold/,
  /^Code coverage below threshold/,
  /^(ERROR: )?Coverage failure: total of/,
  /^FAIL Required test coverage of .* not reached/,
  /^[\w ]*overage .* is below the expected minimum coverage/,
];

/** As pnpm, Turborepo and concurrently put before each line of a package's output. */
const PACKAGE_PREFIX = /^(\[[^\]]+\] |[\w@./-]+[ :][\w:-]+: )/;

/** Reads how many tests ran, and which failed, from output of any length. */
export class RunnerOutput {
  readonly #figures: Figures = {};
  readonly #failedTests = new Set<string>();
  #rest = '';
  #lacksCoverage: true | undefined;
  /** Mocha lists the failed tests after its summary, and lab before it. A name may take several lines. */
  #mochaTitle: string[] | undefined;
  #isMochaList = false;

  add(text: string): void {
    const lines = (this.#rest + text).split(/[\r\n]/);
    this.#rest = lines.pop()?.slice(0, LINE_LENGTH) ?? '';
    for (const line of lines) this.#read(stripAnsi(line.slice(0, LINE_LENGTH)).trimEnd());
  }

  tally(): TestTally {
    this.add('\n');
    const { passed, failed, packages, emptyFiles } = this.#figures;
    const failedTests = this.#failedTests.size > 0 ? [...this.#failedTests] : undefined;
    // Without -v, go test names only the tests that fail.
    const isCounted = passed !== undefined || (failed !== undefined && packages === undefined);
    const ran = isCounted ? Math.max((passed ?? 0) + (failed ?? 0), 0) : undefined;
    return {
      ran,
      failed,
      packages,
      emptyFiles: isCounted ? emptyFiles : undefined,
      failedTests,
      lacksCoverage: this.#lacksCoverage,
    };
  }

  #read(whole: string): void {
    const forms = PACKAGE_PREFIX.test(whole) ? [whole, whole.replace(PACKAGE_PREFIX, '')] : [whole];
    forms.some((line) => this.#readSummary(line));
    for (const line of forms) for (const pattern of FAILURES) this.#note(pattern.exec(line)?.[1]);
    if (forms.some((line) => LOW_COVERAGE.some((pattern) => pattern.test(line)))) this.#lacksCoverage = true;
    if (this.#isMochaList) this.#readMochaTitle(whole);
    if (whole === 'Failed tests:') this.#isMochaList = true;
  }

  #readSummary(line: string): boolean {
    const figures = SUMMARIES.find(([pattern]) => pattern.test(line))?.[1](line, Number(/\d+/.exec(line)?.[0]));
    for (const [name, value] of Object.entries(figures ?? {}) as [keyof Figures, number][])
      this.#figures[name] = Math.min((this.#figures[name] ?? 0) + value, 2 ** 31);
    if (figures) this.#isMochaList = line.endsWith(' failing');
    return figures !== undefined;
  }

  #readMochaTitle(line: string): void {
    const first = /^ {2}\d+\) (.+)$/.exec(line)?.[1];
    if (first) this.#mochaTitle = [];
    if (!this.#mochaTitle || !line) return;
    this.#mochaTitle.push(first ?? line.trim());
    if (!line.endsWith(':') && this.#mochaTitle.length < 20) return;
    this.#note(this.#mochaTitle.join(' ').replace(/:$/, ''));
    this.#mochaTitle = undefined;
  }

  #note(name: string | undefined): void {
    if (name && this.#failedTests.size < NAMES_KEPT) this.#failedTests.add(shorten(name.replaceAll('\\#', '#'), 300));
  }
}
