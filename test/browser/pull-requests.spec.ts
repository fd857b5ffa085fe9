/** @module-tag long */
import { GITEA, startGitea } from '../forges/support/gitea.ts';
import { test as base, expect } from './support/fixtures.ts';
import { button, card, checkScreen, column, PHONE, taskPage } from './support/screens.ts';
import { twelveTasks } from './support/twelve-tasks.ts';

const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  gitea: async ({}, use) => {
    const gitea = await startGitea();
    await use(gitea);
    await gitea.close();
  },
  worldOptions: ({ gitea }, use) => use({ env: gitea.env }),
  forge: async ({ gitea, world, project }, use) => {
    project.commit({ 'signalbox.yaml': 'land: pull-request\ncheck: "true"\n' });
    project.git('rm', '-q', 'README.md');
    project.git('commit', '-qm', 'Start empty');
    await world.call('PATCH /settings', { body: { pullRequestPollSeconds: 1 } });
    await use(await gitea.host(project));
  },
});
test.skip(!GITEA);

test('twelve tasks land on Gitea through a moving base, failed CI, a requested change and two kills', async ({
  page,
  world,
  project,
  forge,
  open,
  problems,
}) => {
  test.setTimeout(1_200_000);
  problems.allow(/Failed to load resource: net::/);
  const flow = await twelveTasks(world, project, forge);
  const cardOf = (name, scope = page) => scope.locator(`[data-card="${flow.ids[name]}"]`);
  // A column renders only the cards that are in view.
  await page.setViewportSize({ width: 1280, height: 2000 });
  await open(page);
  await page.getByRole('button', { name: /^Auto mode/ }).click();
  await page.getByLabel('Tasks at a time').fill('4');
  for (const name of ['Land what passes the check', 'Stack dependent tasks', 'Work through the backlog']) {
    await page.getByRole('switch', { name }).click();
    await expect(page.getByRole('switch', { name })).toBeChecked();
  }
  await button(page, 'Done').click();

  await flow.playTheTeam({
    async onStacked() {
      await world.until(flow.ids.g, ({ status }) => status === 'review');
      for (const name of 'ad') await expect(cardOf(name)).toContainText('waits for a review');
      for (const name of 'bcef') await expect(cardOf(name)).toContainText('waits for the one that it is built on');
      await expect(cardOf('g')).toContainText('Gets its pull request when');
      await checkScreen(page, 'twelve-stacked');
    },
    onRestart: () => expect(page.getByText('Connection lost')).toBeHidden(),
  });
  await flow.expectEachMergedOnce();

  // The page was never reloaded.
  for (const name of Object.keys(flow.ids))
    await expect(cardOf(name, column(page, 'Done'))).toContainText(/#\d+ merged/);
  await checkScreen(page, 'twelve-done');
  await cardOf('h').click();
  await page.getByRole('tab', { name: /^Pull request/ }).click();
  await expect(page.getByRole('tabpanel', { name: /^Pull request/ })).toContainText(/Merged.*Approved/);
  await checkScreen(page, 'merged-pull-request');
});

test('a stack lands as a chain of pull requests on Gitea, through failed CI and a requested change', async ({
  page,
  world,
  project,
  forge,
  open,
}) => {
  test.slow();
  for (const name of ['cart', 'tax', 'failed', 'a note'])
    world.cursor.script(name, [{ write: `${name}.txt`, content: name }, { text: `Wrote ${name}.txt.` }]);
  const parent = await project.run('Build the cart');
  const child = await project.run('Work out the tax', { stack: true, dependsOn: [parent.id] });
  const published = ({ id }, runs) =>
    world.until(id, (task) => task.merge?.stage === 'published' && task.runs[0].number === runs);

  await open(page);
  await expect(card(page, 'Work out the tax')).toContainText('Stacked on 1 task');
  await checkScreen(page, 'stack-board');
  await card(page, 'Build the cart').first().click();
  await button(page, 'Merge').click();
  await expect(page.getByLabel('Description')).toHaveValue(/^Wrote cart.txt./);
  await page.getByLabel('Pull request title').fill('A cart');
  await checkScreen(page, 'merge-by-pull-request');
  await page.getByRole('dialog', { name: 'Merge into main' }).getByRole('button', { name: 'Merge' }).click();
  const first = await published(parent, 1);
  expect(first.pullRequest.title).toBe('A cart');

  await open(page);
  await world.call('PATCH /projects/:id/auto', { params: { id: project.id }, body: { on: true, merge: true } });
  await expect(card(page, 'Work out the tax')).toContainText('waits for the one that it is built on');
  await expect(card(page, 'Build the cart').first()).toContainText('waits for a review');
  await checkScreen(page, 'pull-requests-board');

  await forge.setStatus(first.pushed.commit, 'failure');
  await forge.setStatus((await published(parent, 2)).pushed.commit, 'success');
  await forge.approve(1);
  await expect(card(column(page, 'Done'), 'Build the cart')).toBeVisible();
  await forge.requestChanges(2, 'Please add a note.');
  await forge.setStatus((await published(child, 2)).pushed.commit, 'success');
  await forge.approve(2);
  await expect(card(column(page, 'Done'), 'Work out the tax')).toBeVisible();

  await card(page, 'Work out the tax').click();
  await button(taskPage(page), 'Task actions').click();
  await page.getByRole('menuitem', { name: 'Revert' }).click();
  await page.getByRole('dialog').getByRole('button', { name: 'Revert' }).click();
  const [revertTask] = (await world.until(child.id, ({ hold }) => hold)).hold.tasks;
  const revert = await world.until(revertTask, ({ merge }) => merge?.stage === 'published');
  await page.setViewportSize(PHONE.viewport);
  await expect(
    taskPage(page)
      .getByText(/reverts it by a pull request/)
      .first(),
  ).toBeVisible();
  await checkScreen(page, 'reverting-phone');

  await forge.comment(3, 'stranger', 'Why take it back?');
  await open(page, `tasks/${revertTask}`);
  await page.getByRole('tab', { name: /^Pull request/ }).click();
  await expect(button(page, 'Send 1 to the agent')).toBeVisible();
  await checkScreen(page, 'waiting-pull-request-phone');
  await forge.setStatus(revert.pushed.commit, 'success');
  await forge.approve(3);
  await world.until(child.id, ({ reverted }) => reverted);
  await open(page);
  await expect(card(page, 'Work out the tax')).toContainText('Reverted');
  await checkScreen(page, 'reverted-board-phone');
});
