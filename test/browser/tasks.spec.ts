import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { installCursor } from '../support/cursor/index.ts';
import { gate } from '../support/model-api.ts';
import { expect, test } from './support/fixtures.ts';
import { button, card, checkScreen, column, expectStatus, log, pick, taskPage } from './support/screens.ts';

test('a Claude task, from the dialog through a permission and a question to its diff', async ({
  page,
  world,
  open,
}) => {
  const held = gate();
  const options = [
    { label: 'Formal', description: 'Good morning' },
    { label: 'Casual', description: 'Hi there' },
  ];
  const asked = world.api.script('Greet the reader', [
    {
      thinking: 'The file needs a greeting.',
      text: 'I will look first.',
      tool: 'Read',
      input: { file_path: 'README.md' },
    },
    {
      tool: 'AskUserQuestion',
      input: { questions: [{ question: 'Which tone?', header: 'Tone', multiSelect: false, options }] },
    },
    { tool: 'Edit', input: { file_path: 'README.md', old_string: '# Sample', new_string: '# Sample\n\nHi there.' } },
    { text: ['Added a **greeting**', ' to the top.'], holdMid: held },
  ]);
  await open(page);
  await button(page, 'New task').click();
  const dialog = page.getByRole('dialog', { name: 'New task' });
  const prompt = dialog.getByRole('textbox', { name: 'Prompt' });
  await prompt.fill('Greet the reader in @READ');
  await dialog.getByRole('option', { name: 'README.md' }).click();
  const picture = (await button(dialog, 'Create').screenshot()).toString('base64');
  await prompt.evaluate((box, base64) => {
    const clipboardData = new DataTransfer();
    clipboardData.items.add(
      new File([Uint8Array.from(atob(base64), (c) => c.charCodeAt(0))], 'sketch.png', { type: 'image/png' }),
    );
    box.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true }));
  }, picture);
  await pick(dialog, 'Profile or model', 'claude haiku', /^Haiku/);
  await button(dialog, 'More options').click();
  await pick(dialog, 'Permissions', 'Ask first');

  await button(dialog, 'Close').click();
  await button(page, 'New task').click();
  await expect(prompt).toHaveValue('Greet the reader in @README.md ');
  await expect(dialog.getByRole('img', { name: 'sketch.png' })).toBeVisible();
  await checkScreen(page, 'new-task');
  await button(dialog, 'Create and start').click();

  await log(page).getByRole('radio', { name: 'Casual' }).check();
  await expect(page).toHaveTitle(/^\(1\) /);
  await checkScreen(page, 'task-question');
  await button(log(page), 'Answer').click();
  await expect(log(page)).toContainText('The agent asks for permission');
  await checkScreen(page, 'task-permission');
  await button(log(page), 'Allow once').click();

  await expect(log(page).locator('strong')).toHaveText('greeting');
  await expectStatus(page, 'Running');
  held.release();
  await expectStatus(page, 'Ready for review');
  await expect(log(page)).toContainText('Added a greeting to the top.');
  await expect(log(page).getByRole('heading', { name: /Claude.*haiku/ })).toBeVisible();
  await expect(log(page).getByRole('img', { name: 'sketch.png' })).toBeVisible();
  expect(asked[0].model).toContain('haiku');
  expect(JSON.stringify(asked[0].messages)).toContain('"type":"image"');
  expect(JSON.stringify(asked.at(-1).messages)).toContain('Casual');

  await log(page)
    .getByRole('button', { name: /^Edit README.md/ })
    .click();
  await expect(log(page).getByText('+Hi there.')).toBeVisible();
  await checkScreen(page, 'task-finished');
  await page.getByRole('tab', { name: 'Changes' }).click();
  await expect(taskPage(page).getByText('Hi there.').first()).toBeVisible();
  await page.getByRole('tab', { name: 'Details' }).click();
  await checkScreen(page, 'task-details');

  await button(page, 'Close the task').click();
  await expect(card(column(page, 'Review'), 'Greet the reader')).toContainText(/haiku.*\$.*\+2/);
  await button(page, 'New task').click();
  await expect(prompt).toHaveValue('');
  await expect(dialog.getByRole('button', { name: /^Profile or model: Haiku/ })).toBeVisible();
});

test('Cursor is not installed; once it is, Retry runs the task', async ({ page, world, open }) => {
  world.cursor.script('Write notes', [{ write: 'notes.txt', content: 'one\n' }, { text: 'The notes are written.' }]);
  world.cursor.uninstall();
  await open(page);
  await button(page, 'New task').click();
  await page.getByRole('textbox', { name: 'Prompt' }).fill('Write notes');
  await page.getByRole('button', { name: /^Profile or model/ }).click();
  await page.keyboard.type('cursor');
  await expect(page.getByRole('group', { name: /^Cursor/ })).toHaveAccessibleName('Cursor Not installed');
  await expect(
    page.getByRole('option', { name: /Sonnet 5 Thinking/ }).getByText('Thinking', { exact: true }),
  ).toBeVisible();
  await checkScreen(page, 'model-picker');
  await page.getByRole('option', { name: /^Composer 2.5/ }).click();
  await button(page, 'Create and start').click();

  await expectStatus(page, 'Failed');
  await expect(log(page)).toContainText('Cursor is not installed');
  await checkScreen(page, 'task-failed');
  installCursor(join(world.root, 'bin'));
  await button(log(page), 'Retry').click();
  await expectStatus(page, 'Ready for review');
  await expect(log(page)).toContainText('The notes are written.');
  await expect(button(log(page), 'Retry')).toBeHidden();
  expect(world.cursor.calls().at(-1).model).toBe('composer-2.5');
});

test('a model warning survives a reload, and the saved model stays marked', async ({ page, project, open }) => {
  const task = await project.start('Use a retired model', { model: 'cursor:gpt-5.1' });
  await open(page, `tasks/${task.id}`);
  await expectStatus(page, 'Ready for review');
  await page.reload();
  await expect(log(page).getByText(/does not advertise gpt-5\.1/)).toHaveCount(1);
  await expect(log(page).getByRole('heading', { name: /Cursor requested gpt-5\.1 using/ })).toBeVisible();
  await expect(card(page, 'Use a retired model')).toContainText('Different model');
  await page.getByRole('button', { name: /^Profile or model/ }).click();
  await expect(page.getByRole('option', { name: /^gpt-5\.1/ })).toContainText('Not advertised');
  await page.keyboard.press('Escape');
  await checkScreen(page, 'task-warning');
});

test('the composer queues, takes back, interrupts, changes model, stops and resets', async ({
  page,
  world,
  project,
  open,
}) => {
  world.cursor.script('Take your time', [{ text: 'Starting.' }, { hang: true }]);
  world.cursor.script('Change course', [{ text: 'Changed course.' }, { hang: true }]);
  const task = await project.start('Take your time');
  await open(page, `tasks/${task.id}`);
  await expect(log(page)).toContainText('Starting.');
  const message = page.getByRole('textbox', { name: 'Message' });
  await message.fill('Change course');
  await message.press('Enter');
  await expect(page.getByRole('list', { name: 'Queued messages' })).toContainText('Change course');
  await expect(message).toHaveValue('');
  await checkScreen(page, 'task-running');
  await button(page, 'Take back').click();
  await expect(message).toHaveValue('Change course');

  await pick(taskPage(page), 'Profile or model', 'cursor gpt-5.2', /^GPT-5.2/);
  await button(page, 'Interrupt').click();
  await expect(log(page)).toContainText('Changed course.');
  expect(world.cursor.calls().map(({ model }) => model)).toEqual(['auto', 'gpt-5.2']);
  await button(page, 'Stop').click();
  await expectStatus(page, 'Stopped');

  await button(page, 'Reset the context').click();
  await button(page.getByRole('dialog'), 'Reset').click();
  await expect(log(page)).toContainText(/context/i);
  await message.fill('Begin again');
  await button(page, 'Send').click();
  await expectStatus(page, 'Ready for review');
  expect(world.cursor.calls().at(-1).history).toEqual([]);
});

test('the log can be searched, filtered, read raw and downloaded, and hostile output stays text', async ({
  page,
  world,
  project,
  open,
}) => {
  // The fixture fails a test in which the page asks for anything but its own server.
  const elsewhere = 'http://127.0.0.1:9';
  const hostile = [
    '<script>window.ran = 1</script>',
    'Inline <img src="x" onerror="window.ran = 1"> and <b>bold</b>.',
    `![secret](${elsewhere}/pixel.png) [click](javascript:window.ran=1) [docs](${elsewhere}/docs)`,
    `<iframe src="${elsewhere}"></iframe>\n<style>body { display: none }</style>`,
    '```js\nconst tag = "<b>";\n```\n\n```__proto__\nno such language\n```',
  ].join('\n\n');
  world.cursor.script('Misbehave', [
    { thinking: '<img src=x onerror="window.ran = 1">' },
    { todos: [{ content: '<u>Count</u> high', status: 'completed' }] },
    { shell: 'seq 1 5000; printf "need%s\\n" le' },
    { text: hostile },
  ]);
  const task = await project.start('Misbehave <img src=x>');
  await open(page, `tasks/${task.id}`);
  await expectStatus(page, 'Ready for review');
  await expect(log(page)).toContainText('<script>window.ran = 1</script>');
  await expect(log(page)).toContainText('<u>Count</u> high');
  await expect(log(page).locator('pre span').filter({ hasText: '"<b>"' })).toHaveClass('text-success');
  await expect(log(page)).toContainText('no such language');
  await expect(page.locator('main').locator('img, iframe, script, style, b, u')).toHaveCount(0);
  expect(
    await log(page)
      .locator('a')
      .evaluateAll((links) => links.map(({ href }) => href)),
  ).toEqual([`${elsewhere}/pixel.png`, `${elsewhere}/docs`]);
  expect(await page.evaluate(() => window.ran)).toBeUndefined();

  // This is beyond the part of the output that the page has been sent.
  await page.getByRole('searchbox', { name: 'Search the log' }).fill('needle');
  await expect(log(page)).toContainText(/5000\s+needle/);
  await expect(log(page)).not.toContainText('<script>');
  await page.getByRole('searchbox', { name: 'Search the log' }).fill('');
  await button(page, 'Everything').click();
  await page.getByRole('menuitemcheckbox', { name: 'Thinking' }).click();
  await expect(log(page).getByRole('button')).toHaveText([/^Thought/]);
  await button(page, 'Raw events').click();
  await expect(log(page).getByRole('button')).toHaveText([/^\d+ thinking \{"content"/]);

  const [download] = await Promise.all([page.waitForEvent('download'), button(page, 'Download the log').click()]);
  const events = readFileSync(await download.path(), 'utf8')
    .trim()
    .split('\n')
    .map(JSON.parse);
  expect(events.flatMap((event) => (event.type === 'stream' ? event.content : [])).join('')).toBe(hostile);
});
