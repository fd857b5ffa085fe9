/**
 * Each test gets the built product in a scratch home.
 *
 *   test('...', async ({ page, world, project, open }) => {
 *     const task = await project.run('fix it');
 *     await open(page, `tasks/${task.id}`);
 *
 * world, project        see test/support/world.ts. The project is called `sample`, and holds a README.md
 * open(page, path, { wizard, origin, projectId })   signs in as the CLI does. A path without a leading slash is the project's
 * problems              a test fails on any console error, uncaught error, or request to another host.
 *                       `problems.allow(pattern)` excuses the ones that the test provokes, such as /status of 409/
 *
 * Locators, `pick`, `drag` and `checkScreen` are in screens.ts.
 */
import { test as base, expect } from '@playwright/test';
import { createWorld } from '../../support/world.ts';

export { expect };

export const test = base.extend({
  /** For `test.use({ worldOptions })`. */
  worldOptions: [{}, { option: true }],

  world: async ({ worldOptions }, use) => {
    const world = await createWorld(worldOptions);
    await use(world);
    await world.close();
  },

  project: async ({ world }, use) => use(await world.project(undefined, 'sample')),

  open: async ({ world, project }, use) => {
    await use(async (page, path = '', { wizard = false, origin = world.server().url, projectId = project.id } = {}) => {
      if (!wizard) await world.call('PATCH /settings', { body: { setupWizard: 'skipped' } });
      const { code } = await world.call('POST /auth/codes');
      const address = path.startsWith('/') ? path : `/projects/${projectId}${path && `/${path}`}`;
      await page.goto(`${origin}${address}#code=${code}`);
      await expect(page.getByRole('heading', { level: 1, includeHidden: true })).toBeAttached();
    });
  },

  problems: [
    // It asks for the world so that it ends first, while the server still answers.
    async ({ context, world: _ }, use) => {
      const found = [];
      const allowed = [];
      context.on('console', (message) => {
        if (message.type() === 'error') found.push(`${message.text()} (${message.location().url})`);
      });
      context.on('weberror', (failure) => found.push(String(failure.error().stack)));
      context.on('request', (request) => {
        const { origin, protocol } = new URL(request.url());
        if (!protocol.startsWith('http') || request.serviceWorker()) return;
        const own = request.isNavigationRequest()
          ? !request.frame().parentFrame()
          : origin === new URL(request.frame().url()).origin;
        if (!own) found.push(`A request to another host: ${request.url()}`);
      });
      await use({ allow: (pattern) => allowed.push(pattern) });
      expect(found.filter((problem) => !allowed.some((pattern) => pattern.test(problem)))).toEqual([]);
    },
    { auto: true },
  ],
});
