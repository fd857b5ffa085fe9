import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import AxeBuilder from '@axe-core/playwright';
import { expect } from '@playwright/test';

export const PHONE = { viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true };

export const button = (scope, name) => scope.getByRole('button', { name, exact: true });
export const column = (page, name) => page.getByRole('region', { name, exact: true });
export const card = (scope, title) => scope.locator('[data-card]').filter({ hasText: title });
export const taskPage = (page) => page.getByRole('region', { name: 'Task', exact: true });
export const log = (page) => page.getByRole('region', { name: 'Log', exact: true });

export async function expectStatus(page, label) {
  await expect(taskPage(page).getByRole('status').first()).toHaveText(label);
}

/** Opens the picker whose label starts with `label`, searches it, and takes the option. */
export async function pick(scope, label, search, option = search) {
  const page = scope.page?.() ?? scope;
  await scope.getByRole('button', { name: new RegExp(`^${label}`) }).click();
  await page.keyboard.type(search);
  await page.getByRole('option', { name: option }).first().click();
}

export async function drag(page, from, to) {
  const [start, end] = [await from.boundingBox(), await to.boundingBox()];
  await page.mouse.move(start.x + start.width / 2, start.y + start.height / 2);
  await page.mouse.down();
  await page.mouse.move(end.x + end.width / 2, end.y + end.height / 2, { steps: 8 });
  await expect(to.getByText(/^Drop to/)).toBeVisible();
  await expect(to).toHaveAttribute('data-drop-target', 'true');
  await page.mouse.up();
}

/**
 * Checks what is on the screen in both themes: no serious or critical axe finding, and nothing wider than the window.
 * With SCREENSHOTS set to a folder, it also saves a picture of each.
 */
export async function checkScreen(page, name) {
  await expect(page.getByRole('status', { name: 'Loading' })).toHaveCount(0);
  for (const colorScheme of ['dark', 'light']) {
    await page.emulateMedia({ colorScheme });
    if (process.env.SCREENSHOTS) {
      mkdirSync(process.env.SCREENSHOTS, { recursive: true });
      await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}-${colorScheme}.png`) });
    }
    // Legacy mode runs in the page itself, instead of opening another. Only colours differ between the themes.
    const axeSource = (await page.evaluate(() => 'axe' in window)) ? '/* loaded */' : undefined;
    const axe = new AxeBuilder({ page, axeSource }).setLegacyMode().options({ resultTypes: ['violations'] });
    const { violations } = await (colorScheme === 'dark' ? axe.withRules('color-contrast') : axe).analyze();
    const findings = violations
      .filter(({ impact }) => impact === 'serious' || impact === 'critical')
      .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html}\n${failureSummary}`));
    expect.soft(findings, `${name}, ${colorScheme}`).toEqual([]);
  }
  const overflow = await page.evaluate(() =>
    Math.max(
      ...[document.documentElement, document.querySelector('main')].map((box) => box.scrollWidth - box.clientWidth),
    ),
  );
  expect.soft(overflow, `${name} is wider than the window`).toBe(0);
}
