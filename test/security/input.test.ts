import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { HIDDEN } from '../../src/contracts/limits.ts';
import { shellTasks } from '../merging/support.ts';
import { writeFiles } from '../support/scratch.ts';
import { createWorld } from '../support/world.ts';
import { everyRoute, send } from './support.ts';

const PRIVATE = 'the words of a private file';

let world;
let outside;
const get = (path) => send(world, { path, token: world.server().token });

beforeAll(async () => {
  world = await createWorld();
  outside = join(world.root, 'outside');
  writeFiles(outside, { 'private.txt': PRIVATE });
});
afterAll(() => world.close());

describe('paths', () => {
  test('in a URL never lead to a file', async () => {
    const way = `${'../'.repeat(12)}${outside.slice(1)}/private.txt`;
    const encoded = encodeURIComponent(way);
    const pages = [way, encoded, way.replaceAll('.', '%2e'), `assets/${encoded}`, `/${outside}/private.txt`];
    const reads = everyRoute(encoded).filter(({ key }) => /^GET .*:/.test(key));
    for (const path of [...pages.map((page) => `/${page}`), ...reads.map((route) => route.path)]) {
      const { status, text } = await get(path);
      expect(text, path).not.toContain(PRIVATE);
      expect(status, path).toBeLessThan(500);
    }
  });

  test('that an agent links out of its worktree are shown, rewound and removed as links', async () => {
    const { work, more, merge, cleanedUp } = shellTasks(world);
    const project = await world.project({ 'folder/private.txt': 'ours\n' });
    const { id } = await work(project, 'echo one > one.txt');
    await more(id, `rm -r folder; ln -s '${outside}' folder; ln -s '${outside}/private.txt' link.txt`);
    const params = { id };
    const { from, to } = await world.call('GET /tasks/:id/diff', { params });
    const replies = [(await get(`/api/tasks/${id}/patch`)).text];
    expect(replies[0]).toContain('new file mode 120000');
    for (const path of ['link.txt', 'folder/private.txt', '../outside/private.txt', join(outside, 'private.txt')]) {
      const comment = { path, line: 1, body: 'What is here?' };
      replies.push(await world.call('GET /tasks/:id/diff/file', { params, query: { from, to, path } }).catch(String));
      replies.push(await world.call('POST /tasks/:id/comments', { params, body: comment }).catch(String));
    }
    expect(JSON.stringify(replies)).not.toContain(PRIVATE);

    await world.act(id, 'rewind', { to: '1' });
    await world.act(id, 'rewind', { to: 'undo' });
    expect(await merge(id)).toMatchObject({ status: 'done' });
    expect((await cleanedUp(id)).worktree).toBeUndefined();
    expect(readdirSync(outside)).toEqual(['private.txt']);
    expect(readFileSync(join(outside, 'private.txt'), 'utf8')).toBe(PRIVATE);
  });

  test('that a project asks to copy stay inside it, at both ends', async () => {
    const copy = ['../outside/private.txt', join(outside, 'private.txt'), 'link.env', 'config/local.env'];
    const project = await world.project({ 'signalbox.yaml': JSON.stringify({ copy }) });
    // On the branch `config` is a link out, and in the user's checkout it is a folder.
    project.git('switch', '-qc', 'linked');
    symlinkSync(outside, join(project.path, 'config'));
    project.git('add', 'config');
    project.git('commit', '-qm', 'Link');
    project.git('switch', '-q', 'main');
    mkdirSync(join(project.path, 'config'));
    writeFileSync(join(project.path, 'config', 'local.env'), 'ours');
    symlinkSync(join(outside, 'private.txt'), join(project.path, 'link.env'));

    const { id, worktree } = await project.run('Copy', { baseBranch: 'linked' });
    const warnings = (await world.events(id, 'warning')).map(({ message }) => message).join('\n');
    for (const pattern of copy) expect(warnings).toContain(`${pattern} was not copied`);
    expect(readdirSync(worktree).sort()).toEqual(['.git', 'config', 'signalbox.yaml']);
    expect(readdirSync(outside)).toEqual(['private.txt']);
  });
});

describe('names', () => {
  test('that would read as an option are refused', async () => {
    const project = await world.project();
    const refused = { status: 400, info: { code: 'INVALID_REQUEST' } };
    for (const field of ['baseBranch', 'branch', 'model', 'fallbackModel', 'profile', 'executor'])
      await expect(project.add('Never', { [field]: '--help' }), field).rejects.toMatchObject(refused);
    for (const body of [{ allowedHosts: ['--help'] }, { allowedHosts: ['a.example;true'] }, { editor: '--help' }])
      await expect(world.call('PATCH /settings', { body })).rejects.toMatchObject(refused);

    for (const fields of [
      ...['-V', 'a;true', '$(true)'].map((host) => ({ kind: 'ssh', host })),
      ...['container', 'kubernetes'].map((kind) => ({ kind, image: '--help' })),
    ]) {
      await expect(world.call('POST /executors', { body: { name: 'far', ...fields } })).rejects.toMatchObject(refused);
    }

    // Behind a provider's prefix too.
    await project.run('Prefixed', { model: 'cursor:--yolo' }).catch(() => {});
    await project.run('Prefixed', { model: 'cursor', fallbackModel: 'cursor:--yolo' }).catch(() => {});
    expect(world.cursor.commands().flat()).not.toContain('--yolo');
  });

  test('that a shell would act on stay text, through a run, a check and a merge', async () => {
    const mark = join(world.root, 'ran');
    const text = `$(touch$IFS${mark})\`touch$IFS${mark}\`;touch$IFS${mark}&'"`;
    const [branch, base, model, title] = [`work${text}`, `base${text}`, `model${text}`, `--amend ${text}`];
    const project = await world.project({ 'signalbox.yaml': 'check: "true"\n' });
    for (const name of [branch, base]) project.git('branch', name);
    await world.call('PUT /setup/:name-config', { params: { name: 'cursor' }, body: { extraModels: [model] } });
    world.cursor.configure({ unlistedModels: [model] });
    world.cursor.script(text, [{ write: '--output=x', content: text }]);

    const { id } = await project.run(`--help ${text}`, { title, branch, baseBranch: base, model: `cursor:${model}` });
    expect(world.cursor.commands().flat()).toContain(model);
    expect(await shellTasks(world).merge(id)).toMatchObject({ status: 'done', title });
    expect(project.git('log', '-1', '--format=%s', base)).toBe(title);
    expect(project.git('show', `${base}:--output=x`)).toBe(text);
    expect(existsSync(mark)).toBe(false);
  });
});

test('secrets reach the agent, and no log, journal, export or reply, even when it prints them', async () => {
  const { token } = world.server();
  const secrets = {
    stored: 'stored-key-0123456789',
    profile: 'profile-"secret"-0123456789',
    mcp: 'mcp-secret-0123456789',
    caller: 'caller-secret-0123456789',
  };
  const agent = await world.acp('scripted');
  await world.call('POST /providers', {
    body: { name: 'scripted', command: agent.command, keyVariable: 'AGENT_PASS' },
  });
  await world.call('PUT /setup/:name-config', { params: { name: 'scripted' }, body: { apiKey: secrets.stored } });
  const mcpServers = { tools: { command: 'true', env: { TOOLS_TOKEN: secrets.mcp } } };
  const profile = { name: 'keyed', provider: 'scripted', env: { DEPLOY_TOKEN: secrets.profile }, mcpServers };
  await world.call('POST /profiles', { body: profile });
  const env = { ...world.env, NPM_TOKEN: secrets.caller, BOARD: `Bearer ${token}`, PLAIN: 'an ordinary long value' };
  const project = await world.project({ 'signalbox.yaml': 'setup: env\ncheck: env; false\nrepairAttempts: 0\n' });
  agent.script('Print', [{ shell: 'env' }, { text: Object.values(secrets).join() }, { write: 'a.txt' }]);
  agent.script('Crash', [{ exit: 1, stderr: `Bad key ${secrets.stored}` }]);
  const task = await project.run('Print', { profile: 'keyed', env });
  const crashed = await project.run('Crash', { profile: 'keyed', env });
  const cut = { method: 'PUT', path: '/api/setup/scripted-config', body: `{"apiKey": ${secrets.stored}`, token };

  const [given] = agent.calls('session/new');
  expect(given.env).toMatchObject({
    AGENT_PASS: secrets.stored,
    DEPLOY_TOKEN: secrets.profile,
    NPM_TOKEN: secrets.caller,
  });
  expect(JSON.stringify(agent.calls())).not.toContain(token);
  expect(task.error.output).toContain(`NPM_TOKEN=${HIDDEN}`);
  expect(task.error.output).toContain('PLAIN=an ordinary long value');
  expect(crashed.error.message).toContain(`Bad key ${HIDDEN}`);

  const places = { 'a refusal': (await send(world, cut)).text };
  const owners = { projects: project.id, providers: 'scripted', setup: 'scripted', profiles: 'keyed' };
  for (const [index, { key }] of everyRoute().entries()) {
    if (!key.startsWith('GET ') || key === 'GET /events') continue;
    places[key] = (await get(everyRoute(owners[key.split('/')[1]] ?? task.id)[index].path)).text;
  }
  expect(places['GET /projects/:id/export/json']).toContain(task.id);
  expect(places['GET /conversations/:id/log']).toContain(`AGENT_PASS=${HIDDEN}`);
  for (const name of readdirSync(world.home, { recursive: true }).filter((name) => !name.startsWith('worker-code'))) {
    const path = join(world.home, name);
    if (statSync(path, { throwIfNoEntry: false })?.isFile()) places[name] = readFileSync(path, 'latin1');
  }
  const holding = (secret) =>
    Object.keys(places).filter((place) =>
      [secret, JSON.stringify(secret).slice(1, -1)].some((form) => places[place].includes(form)),
    );
  expect(holding(token).sort()).toEqual(['secrets.json', 'server.json']);
  expect(holding(secrets.caller)).toEqual([]);
  expect(holding(secrets.stored)).toEqual(['secrets.json']);
  // A profile is kept in the database. Its events are among the replies above.
  for (const secret of [secrets.profile, secrets.mcp])
    expect(holding(secret).filter((place) => !place.startsWith('signalbox.db'))).toEqual([]);
});
