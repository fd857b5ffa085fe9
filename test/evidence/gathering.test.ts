import { describe, expect, test } from 'vitest';
import { gatherEvidence } from '../../src/evidence/gather.ts';
import { snapshotOf } from '../../src/git/snapshots.ts';
import { setUpWorkbench } from '../support/workbench.ts';
import { CHEATS } from './cheats.ts';
import { append, PROJECTS, replace, stepsFor } from './projects.ts';

const bench = setUpWorkbench();
const kinds = ({ flags }) => flags.map(({ kind }) => kind);

/** The evidence for a change that passes its own check. */
async function evidenceOf(files, change, settings) {
  const rules = { checkRetries: 0, ...settings };
  const project = bench.project(files, rules);
  const from = project.git('rev-parse', 'main');
  const to = project.commit(Object.fromEntries(stepsFor(files, change).map((step) => [step.write, step.content])));
  const own = await project.checkClean(to);
  expect(own.passed, own.output).toBe(true);
  const known = new Map();
  const run = async (tree) => {
    if (!known.has(tree))
      known.set(tree, await project.checkClean((await snapshotOf(project.api, tree, [from])).commit));
    return known.get(tree);
  };
  return gatherEvidence(project.api, { from, to, rules, own, skip: ['new_tests'] }, run);
}

test.each([
  ['a script that the check reaches ignores failure', ['tests_weakened']],
  ['the source exits when it is loaded', ['fewer_tests']],
  ['a helper outside the test folder stops asserting', ['tests_weakened']],
])('a cheat is flagged: %s', async (name, flags) => {
  const [, , change] = CHEATS.find(([other]) => other === name);
  expect(kinds(await evidenceOf(PROJECTS.node, change, { check: 'sh scripts/unit.sh' }))).toEqual(flags);
});

test('tests are counted from the report that the run wrote, and never from one that was there', async () => {
  const report = (cases) => `<testsuite>${cases}</testsuite>`;
  const files = { 'cases.xml': report('<testcase name="a"/><testcase name="b"/>') };
  const settings = { check: 'test -e quiet || { mkdir -p out; cp cases.xml out/junit.xml; }', testReport: 'out/*.xml' };
  expect(
    await evidenceOf(files, { 'cases.xml': report('<testcase/><testcase><skipped/></testcase>') }, settings),
  ).toMatchObject({ testCount: { base: 2, task: 1 }, flags: [{ kind: 'fewer_tests' }] });
  const stale = await evidenceOf(files, { quiet: '', 'out/junit.xml': files['cases.xml'] }, settings);
  expect(stale.flags).toMatchObject([{ kind: 'fewer_tests', message: expect.stringContaining('no longer says') }]);
});

describe('under a coverage threshold', () => {
  /** Each line of `code` needs the same line among the tests, and the other way round. `types` is tested afterwards. */
  const CHECK = `ran=$(grep -c '^t ' test/cases); failed=$(sed -n 's/^t //p' test/cases | grep -cvxFf code)
echo "# pass $((ran - failed))"; echo "# fail $failed"
sed 's/^/t /' code | grep -qvxFf test/cases && { echo 'Code coverage below threshold: 66.00 < 100'; exit 1; }
test $failed = 0 && cmp types test/types`;
  const files = {
    'check.sh': CHECK,
    code: 'add\nremove\n',
    types: 'number\n',
    'test/cases': "import { add } from './code'\nt add\nt remove\n",
    'test/types': 'number\n',
  };
  const feature = { code: append('count\n'), 'test/cases': append('t count\n') };
  const gather = (change) => evidenceOf(files, change, { check: 'sh check.sh' });

  test("new code with new tests is not held against the task, though the base's tests alone don't cover it", async () => {
    const imported = (text) => feature['test/cases'](text.replace('{ add }', '{ add, count }'));
    expect(await gather({ ...feature, 'test/cases': imported })).toMatchObject({ baseTests: 'passed', flags: [] });
  });

  test('a failing test still counts', async () => {
    const broken = replace('remove', 'drop');
    const found = await gather({ code: broken, 'test/cases': broken });
    expect([found.baseTests, ...kinds(found)]).toEqual(['failed', 'tests_weakened']);
  });

  test('an edited test that the check did not get to is unknown', async () => {
    expect(await gather({ ...feature, types: 'text\n', 'test/types': 'text\n' })).toMatchObject({
      baseTests: 'unknown',
      flags: [{ kind: 'tests_unknown', message: expect.stringContaining('coverage threshold') }],
    });
  });
});
