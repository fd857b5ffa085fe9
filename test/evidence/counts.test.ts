import fc from 'fast-check';
import { expect, test } from 'vitest';
import { TestTally } from '../../src/contracts/evidence.ts';
import { describeEvidence, toneOfEvidence } from '../../src/contracts/evidence-text.ts';
import { listTests } from '../../src/contracts/text.ts';
import { tallyOfReports } from '../../src/evidence/junit.ts';
import { RunnerOutput } from '../../src/evidence/runner-output.ts';

function tallyOf(...chunks) {
  const output = new RunnerOutput();
  for (const chunk of chunks) output.add(chunk);
  return output.tally();
}

/** Synthetic, in each runner's format: two tests pass, one fails and one is skipped. */
const OUTPUTS = [
  ['node:test', 'not ok 3 - breaks\n# tests 4\n# pass 2\n# fail 1\n# cancelled 0\n# skipped 1', 'breaks'],
  ['node:test on a terminal', '  ✖ breaks (0.2ms)\nℹ tests 4\nℹ pass 2\nℹ fail 1', 'breaks'],
  ['Mocha', '  2 passing (9ms)\n  1 pending\n  1 failing\n\n  1) cart\n       breaks:\n     Error: no', 'cart breaks'],
  ['lab', 'Failed tests:\n\n  3) cart breaks:\n\n      no\n\n1 of 3 tests failed (1 skipped)', 'cart breaks'],
  [
    'Jest',
    '  ● cart › breaks\nTest Suites: 1 failed, 1 total\nTests:       1 failed, 1 skipped, 2 passed, 4 total',
    'cart › breaks',
  ],
  [
    'Vitest',
    ' FAIL  a.test.js > breaks\n Test Files  1 failed (1)\n\x1b[2m      Tests \x1b[22m 1 failed | 2 passed | 1 skipped (4)',
    'a.test.js > breaks',
  ],
  [
    'pytest',
    'FAILED a.py::test_breaks - assert 0\n=== 1 failed, 2 passed, 1 skipped, 3 warnings in 0.03s ===',
    'a.py::test_breaks',
  ],
  ['pytest -q', 'FAILED a.py::test_breaks\n1 failed, 2 passed, 1 xfailed in 65.10s (0:01:05)', 'a.py::test_breaks'],
  [
    'unittest',
    'FAIL: test_breaks (a.T.test_breaks)\nRan 4 tests in 0.001s\n\nFAILED (failures=1, skipped=1)',
    'test_breaks',
  ],
  [
    'go test -v',
    '--- PASS: TestA (0.00s)\n--- PASS: TestB (0.00s)\n--- FAIL: TestC (0.00s)\n--- SKIP: TestD (0.00s)',
    'TestC',
  ],
  [
    'cargo test',
    'test breaks ... FAILED\ntest result: FAILED. 2 passed; 1 failed; 1 ignored; 0 measured; 0 filtered out',
    'breaks',
  ],
  ['RSpec', '4 examples, 1 failure, 1 pending\n\nrspec ./spec/a_spec.rb:4 # cart breaks', 'cart breaks'],
  [
    'a workspace',
    'packages/a test: # pass 1\npackages/b test: not ok 1 - breaks\npackages/b test: # pass 1\nb:test: # fail 1',
    'breaks',
  ],
];

test.each(OUTPUTS)('the tests of %s are counted and named, however the output is cut', (_, output, name) => {
  const expected = { ran: 3, failed: 1, failedTests: [name] };
  expect(tallyOf(output)).toEqual(expected);
  expect(tallyOf(...output.replaceAll('\n', '\r\n'))).toEqual(expected);
});

test('output that has no summary gives no count', () => {
  expect(tallyOf('All good: 12 files passed\n')).toEqual({});
  expect(
    tallyOf('ok  \tshop/a\t0.1s\nok  \tshop/b\t(cached) [no tests to run]\n?   \tshop/c\t[no test files]'),
  ).toEqual({ packages: 1 });
  expect(tallyOf('3 tests complete (1 skipped)')).toEqual({ ran: 3 });
});

test("AVA's tests are counted, or only its failures if it has any", () => {
  expect(tallyOf('  ✔ adds\n  ─\n\n  2 tests passed\n  1 test skipped')).toEqual({ ran: 2 });
  expect(tallyOf('  ✘ [fail]: breaks\n\n  1 test failed')).toEqual({ ran: 1, failed: 1, failedTests: ['breaks'] });
});

test.each([
  'ERROR: Coverage for lines (80%) does not meet global threshold (100%)',
  'ERROR: Uncovered statements (3) exceed global threshold (2)',
  'Jest: Coverage for lines (80%) does not meet "global" threshold (100%)',
  'Jest: "global" coverage threshold for lines (100%) not met: 80%',
  'ℹ Error: 80.00% line coverage does not meet threshold of 100%.',
  'packages/a test: Code coverage below threshold: 80.00 < 100',
  'Coverage failure: total of 80 is less than fail-under=100',
  'FAIL Required test coverage of 100% not reached. Total coverage: 80.00%',
  'Line coverage (80.00%) is below the expected minimum coverage (100.00%).',
])('a missed threshold is read from: %s', (line) => {
  expect([tallyOf(line), tallyOf(`ok 1 - prints ${line}`)]).toEqual([{ lacksCoverage: true }, {}]);
});

test('any output gives a tally that a worker may send', () => {
  const line = fc.oneof(
    fc.string(),
    fc.constantFrom(...OUTPUTS.flatMap(([, output]) => output.split('\n')), `# pass ${'9'.repeat(40)}`),
  );
  const property = fc.property(fc.array(line), (lines) => TestTally.safeParse(tallyOf(lines.join('\n'))).success);
  fc.assert(property, { seed: 15, numRuns: 300 });
});

test('JUnit reports are counted by their cases, and a damaged one gives no count', () => {
  const nested = `<?xml version="1.0"?><testsuites tests="99"><testsuite><testsuite><testcase name="a"/></testsuite>
    <testcase name="b &amp; c"><failure/></testcase><testcase name="d"><skipped/></testcase></testsuite></testsuites>`;
  expect(tallyOfReports([nested, '<testsuite><testcase/></testsuite>'])).toEqual({
    ran: 3,
    failed: 1,
    failedTests: ['b & c'],
  });
  for (const damaged of [nested.slice(0, 90), '', '{}', '<!DOCTYPE a [<!ENTITY b SYSTEM "c">]><a>&b;</a>'])
    expect(tallyOfReports([damaged])).toEqual({});
});

test('what is unknown never reads as passed', () => {
  const counted = { newTests: 'none', testCount: { base: 1256, task: 1259 } };
  expect(
    describeEvidence({ ...counted, baseTests: 'passed', newTests: 'fail_without_change', newTestsFailing: 3 }),
  ).toBe('The 1,256 existing tests pass. 3 new tests fail without this change.');
  for (const evidence of [
    { ...counted, baseTests: 'unknown' },
    { ...counted, baseTests: 'unchanged', testCount: { base: 1256 } },
  ]) {
    expect(describeEvidence(evidence)).toContain('It is not known');
    expect(toneOfEvidence(evidence)).not.toBe('good');
  }
});

test('short names of tests are listed, and long ones counted', () => {
  expect(listTests([...'abcdefg'])).toBe('a, b, c, d, e and 2 more');
  const long = [...'abc'].map((letter) => letter.repeat(100));
  expect(listTests(long)).toBe(`${long[0]} and 2 more`);
});
