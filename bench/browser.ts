import { chromium } from '@playwright/test';
import { CHROMIUMS, systemProgram } from '../test/support/programs.ts';
import { eventually } from '../test/support/world.ts';
import { median, ms, ratio, repeated, timed } from './measure.ts';
import { signalbox, using } from './subjects.ts';

const ARGS = ['--disable-gpu', '--disable-quic', '--disable-background-networking', '--disable-component-update'];

export async function inBrowser(work) {
  const executablePath = systemProgram(...CHROMIUMS);
  if (!executablePath) return [];
  return using(signalbox, (subject) =>
    using(
      () => chromium.launch({ executablePath, args: ARGS }),
      async (browser) => {
        const { world } = subject;
        await world.call('PATCH /settings', { body: { setupWizard: 'skipped' } });
        const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, reducedMotion: 'reduce' });
        await page.goto(`${world.server().url}/#code=${(await world.call('POST /auth/codes')).code}`);
        await page.getByRole('heading', { level: 1 }).waitFor();
        const open = async (path, text) => {
          await page.goto(world.server().url + path);
          await page.waitForFunction((wanted) => document.body.textContent.includes(wanted), text);
        };
        const timeToOpen = async (path, text) => median(await repeated(5, () => timed(() => open(path, text))));
        return work({ ...subject, page, open, timeToOpen });
      },
    ),
  );
}

export function board() {
  return inBrowser(async ({ world, page, timeToOpen }) => {
    const boardOf = async (count) => {
      const project = await world.project();
      for (let first = 0; first < count; first += 50) {
        await Promise.all(
          Array.from({ length: 50 }, (_, index) => project.add(`Card ${first + index}\n${'Some detail. '.repeat(40)}`)),
        );
      }
      return timeToOpen(`/projects/${project.id}`, 'Card ');
    };
    const [small, large] = [await boardOf(100), await boardOf(10_000)];
    const nodes = await page.evaluate(() => document.querySelectorAll('*').length);
    const ours = `${ms(large)}, ${ratio(large, small)}, ${nodes} nodes`;
    return [
      [
        'a board of 10,000 tasks',
        `${ms(small)} for 100`,
        ours,
        'at most 2 x, under 3,000 nodes',
        large <= 2 * small && nodes < 3000,
      ],
    ];
  });
}

export function longLog() {
  return inBrowser(async ({ world, project, start, agent, page, open, timeToOpen }) => {
    const pathOf = ({ id }) => `/projects/${project.id}/tasks/${id}`;
    const logOf = async (calls) =>
      timeToOpen(pathOf(await world.settled((await start({ calls })).id)), `echo call ${calls}`);
    const [small, large] = [await logOf(50), await logOf(50_000)];

    const longestTask = async (work) => {
      const task = await start({ ...work, calls: 50_000, gate: true });
      const end = { params: { id: task.id }, query: { limit: 1 } };
      await eventually(
        async () => (await world.call('GET /conversations/:id/events', end)).events[0].toolId === 'call-50000',
      );
      await open(pathOf(task), 'echo call 50000');
      await page.evaluate(() => {
        window.longest = 0;
        const note = (list) =>
          Object.assign(window, {
            longest: Math.max(window.longest, ...list.getEntries().map(({ duration }) => duration)),
          });
        new PerformanceObserver(note).observe({ type: 'longtask' });
      });
      process.kill(agent.notes('turn').at(-1).pid, 'SIGUSR2');
      await world.settled(task.id);
      await page.waitForFunction((last) => document.body.textContent.includes(last), `${work.deltas - 1}@`);
      return page.evaluate(() => window.longest);
    };
    const row = (work, longest) => [work, '', longest ? ms(longest) : 'under 50 ms', 'at most 100 ms', longest <= 100];
    return [
      [
        'a task with 100,000 events opens',
        `${ms(small)} for 100`,
        `${ms(large)}, ${ratio(large, small)}`,
        'at most 2 x',
        large <= 2 * small,
      ],
      row(
        'its longest main-thread task, at 1,000 deltas a second',
        await longestTask({ deltas: 10_000, perSecond: 1000 }),
      ),
      row('the same, with 100,000 deltas at once', await longestTask({ deltas: 100_000 })),
    ];
  });
}
