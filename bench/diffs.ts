import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { inBrowser } from './browser.ts';
import { median, ms, ratio, repeated, timed } from './measure.ts';

const JUMPS = 30;

const source = (lines) =>
  Array.from({ length: lines }, (_, line) => `export const value_${line + 1} = lookUp('key', ${line}); // note\n`).join(
    '',
  );
const manyFiles = (count) =>
  Array.from({ length: count }, (_, index) => [`src/part${Math.floor(index / 50)}/file${index}.ts`, source(20)]);

/** From a click on the Changes tab to its first line of code, and then scrolling through it. */
export function largeDiffs() {
  return inBrowser(async ({ world, project, start, page, open }) => {
    const click = (role, name) => page.getByRole(role, { name }).click();

    async function measure(files, folded = false) {
      const { id, worktree } = await world.settled((await start({ calls: 1 })).id);
      for (const [path, content] of files) {
        mkdirSync(dirname(join(worktree, path)), { recursive: true });
        writeFileSync(join(worktree, path), content);
      }
      await world.call('GET /tasks/:id/diff', { params: { id } });
      const openings = await repeated(5, async () => {
        await open(`/projects/${project.id}/tasks/${id}?tab=details`, 'Unchecked');
        return cost(page, async () => {
          await click('tab', 'Changes');
          if (folded) await click('button', 'Show it');
          await page.waitForFunction(() => document.body.textContent.includes('value_1 '));
        });
      });
      let nodes = 0;
      const scrolling = await cost(page, async () => {
        nodes = await page.evaluate(jumpThrough, JUMPS);
      });
      const [time, busy] = ['time', 'busy'].map((field) => median(openings.map((opening) => opening[field])));
      return { time, nodes, text: `${ms(time)} (${ms(busy)} of main thread)`, jump: scrolling.busy / JUMPS };
    }

    const small = await measure(manyFiles(20));
    const row = (work, { time, text, jump, nodes }) => [
      work,
      `${small.text} for 20 files`,
      `${text}, ${ratio(time, small.time)}; ${ms(jump)} of main thread for a jump; ${nodes} nodes`,
      'at most 3 x, under 10,000 nodes',
      time <= 3 * small.time && nodes < 10_000,
    ];
    return [
      row('a diff of 2,000 files opens', await measure(manyFiles(2000))),
      row('a diff of 50,000 lines in one file opens', await measure([['generated.ts', source(50_000)]], true)),
    ];
  });
}

/** `busy` is the processor time of the page's main thread. */
async function cost(page, work) {
  const session = await page.context().newCDPSession(page);
  await session.send('Performance.enable', { timeDomain: 'threadTicks' });
  const time = await timed(work);
  const { metrics } = await session.send('Performance.getMetrics');
  await session.detach();
  return { time, busy: 1000 * metrics.find(({ name }) => name === 'TaskDuration').value };
}

/** Runs in the page. After each jump it waits for code in the middle of the screen. Gives the most nodes seen. */
async function jumpThrough(jumps) {
  const diff = document.querySelector('[data-diff-scroller]');
  const { right, top, height } = diff.getBoundingClientRect();
  const hasCode = (offset) => document.elementFromPoint(right - 40, top + height / 2 + offset)?.closest('code');
  let most = 0;
  for (let jump = 1; jump <= jumps; jump++) {
    diff.scrollTop = (diff.scrollHeight * jump) / jumps;
    do await new Promise(requestAnimationFrame);
    while (!hasCode(0) && !hasCode(80));
    most = Math.max(most, document.querySelectorAll('*').length);
  }
  return most;
}
