import { startDemo } from '../demo/demo.ts';
import { expect, test } from './support/fixtures.ts';
import { card, checkScreen, column, expectStatus, log } from './support/screens.ts';

test.use({ worldOptions: { start: false } });

test("the demo's link shows its task, from the scripted agent's words to the merge", async ({ page, world }) => {
  const demo = await startDemo(world);
  try {
    await page.goto(demo.link);
    await demo.says('to merge it');
    await expect(log(page)).toContainText('12 minutes late');
    await expect(card(page, 'Show how late')).toContainText('Different model');
    await checkScreen(page, 'demo');

    demo.child.stdin.write('\n');
    await expectStatus(page, 'Done');
    await page.getByRole('button', { name: 'Close the task' }).click();
    await expect(card(column(page, 'Backlog'), 'Add the night train')).toBeVisible();
    await page.close();
  } finally {
    demo.child.stdin.end();
  }
  expect(await demo.exited).toBe(0);
});
