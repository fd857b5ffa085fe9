// All that `npm test` runs. Every step runs, and the last line counts the tests.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, rmSync } from 'node:fs';

const reports = { vitest: '.cache/vitest.json', playwright: '.cache/playwright.json' };
/** The steps of one stage run side by side. */
const stages = [
  ['npm run --silent build'],
  ['npm run --silent lint', 'npm run --silent typecheck'],
  [`npx vitest run --reporter=default --reporter=json --outputFile.json=${reports.vitest}`],
  ['npm run --silent test:browser -- --reporter=list,json'],
];

for (const report of Object.values(reports)) rmSync(report, { force: true });
const env = { ...process.env, PLAYWRIGHT_JSON_OUTPUT_FILE: reports.playwright };
const failedSteps = [];
async function run(step) {
  console.log(`\n> ${step}`);
  const [code] = await once(spawn(step, { shell: true, stdio: 'inherit', env }), 'exit');
  if (code !== 0) failedSteps.push(step);
}
for (const steps of stages) await Promise.all(steps.map(run));

const read = (path) => (existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')) : {});
const { numPassedTests = 0, numFailedTests = 0, numPendingTests = 0 } = read(reports.vitest);
const { expected = 0, unexpected = 0, skipped = 0 } = read(reports.playwright).stats ?? {};
for (const step of failedSteps) console.log(`Failed: ${step}`);
const failed = Math.max(numFailedTests + unexpected, failedSteps.length);
console.log(`\n${numPassedTests + expected} passed, ${failed} failed, ${numPendingTests + skipped} skipped`);
process.exitCode = failed > 0 ? 1 : 0;
