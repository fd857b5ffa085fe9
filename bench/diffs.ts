import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { chromium } from '@playwright/test';
import config from '../playwright.config.ts';
import { createWorld } from '../test/support/world.ts';
import { median, ms, ratio, repeated, timed } from './measure.ts';
import { using } from './subjects.ts';

const SCROLL_STEPS = 30;

const source = (lines, name) =>
  Array.from(
    { length: lines },
    (_, line) => `export const ${name}_${line + 1} = lookUp('key', ${line}); // note\n`,
  ).join('');
const manyFiles = (count) =>
  Array.from({ length: count }, (_, index) => [
    `src/part${Math.floor(index / 50)}/file${index}.ts`,
    source(20, 'value'),
  ]);

/** The Changes tab in Chromium: from the page's request to its first line of code, then scrolling through it. */
export function largeDiffs() {
  const { launchOptions, viewport } = config.use;
  if (!launchOptions.executablePath) return [];
  return using(createWorld, (world) =>
    using(
      () => chromium.launch(launchOptions),
      async (browser) => {
        const project = await world.project();
        const { url } = world.server();
        await world.call('PATCH /settings', { body: { setupWizard: 'skipped' } });
        const page = await browser.newPage({ viewport });
        await page.goto(`${url}/#code=${(await world.call('POST /auth/codes')).code}`);
        await page.getByRole('heading', { level: 1 }).waitFor();
        const shown = (text) => page.waitForFunction((wanted) => document.body.textContent.includes(wanted), text);

        async function measure(files, large = false) {
          const { id, worktree } = await project.run('Nothing');
          for (const [path, content] of files) {
            mkdirSync(dirname(join(worktree, path)), { recursive: true });
            writeFileSync(join(worktree, path), content);
          }
          await world.call('GET /tasks/:id/diff', { params: { id } });
          const open = async () => {
            await page.goto(`${url}/projects/${project.id}/tasks/${id}?tab=changes`);
            if (large) await page.getByRole('button', { name: 'Show it' }).dispatchEvent('click');
            await shown('value_1 ');
          };
          return { open: median(await repeated(5, () => timed(open))), ...(await scrollThrough(page)) };
        }

        const small = await measure(manyFiles(20));
        const row = (work, { open, step, nodes }) => [
          work,
          `${ms(small.open)} for 20 files`,
          `opens in ${ms(open)}, ${ratio(open, small.open)}; ${ms(step)} of main thread for each jump; ${nodes} nodes`,
          'at most 3 x, under 10,000 nodes',
          open <= 3 * small.open && nodes < 10_000,
        ];
        return [
          row('a diff of 2,000 files', await measure(manyFiles(2000))),
          row('a diff of one file of 50,000 lines', await measure([['generated.ts', source(50_000, 'value')]], true)),
        ];
      },
    ),
  );
}

/** Jumps through the whole diff, and each time waits until there is code in the middle of the screen. */
async function scrollThrough(page) {
  const session = await page.context().newCDPSession(page);
  await session.send('Performance.enable', { timeDomain: 'threadTicks' });
  const busyMs = async () =>
    1000 * (await session.send('Performance.getMetrics')).metrics.find(({ name }) => name === 'TaskDuration').value;
  const before = await busyMs();
  const nodes = await page.evaluate(async (steps) => {
    const diff = document.querySelector('[data-diff-scroller]');
    const { right, top, height } = diff.getBoundingClientRect();
    const hasCode = (offset) => document.elementFromPoint(right - 40, top + height / 2 + offset)?.closest('code');
    let most = 0;
    for (let step = 1; step <= steps; step++) {
      diff.scrollTop = (diff.scrollHeight * step) / steps;
      do await new Promise(requestAnimationFrame);
      while (!hasCode(0) && !hasCode(80));
      most = Math.max(most, document.querySelectorAll('*').length);
    }
    return most;
  }, SCROLL_STEPS);
  const step = ((await busyMs()) - before) / SCROLL_STEPS;
  await session.detach();
  return { step, nodes };
}
