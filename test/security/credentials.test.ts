import { afterAll, beforeAll, expect, test } from 'vitest';
import { TASK_CREDENTIAL_VARIABLE, TASK_MCP_PATH } from '../../src/contracts/task-access.ts';
import { createWorld } from '../support/world.ts';
import { everyRoute, send } from './support.ts';

/** Adding to this list is a decision about security. */
const FOR_AGENTS = ['GET /agent/task', 'POST /agent/proposals'];
const WEBSOCKET = {
  connection: 'Upgrade',
  upgrade: 'websocket',
  'sec-websocket-version': '13',
  'sec-websocket-key': Buffer.alloc(16).toString('base64'),
};

let world;
let task;
let other;
let credential;

beforeAll(async () => {
  world = await createWorld();
  const project = await world.project();
  world.cursor.script('Show it', [{ shell: 'env' }]);
  task = await project.run('Show it');
  other = await project.add('Not yours');
  credential = world.cursor.calls()[0].env[TASK_CREDENTIAL_VARIABLE];
});
afterAll(() => world.close());

test("a task's credential opens the agents' routes for that task, and no other route", async () => {
  expect(everyRoute().flatMap(({ key, route }) => (route.forAgents ? key : []))).toEqual(FOR_AGENTS);
  for (const { key, route, method, path } of everyRoute(task.id)) {
    if (route.public || route.forAgents) continue;
    expect((await send(world, { method, path, token: credential })).code, key).toBe('UNAUTHORIZED');
  }
  const own = await send(world, { path: '/api/agent/task', token: credential });
  expect(JSON.parse(own.text)).toMatchObject({ id: task.id });
  expect(JSON.stringify(await world.events(task.id))).toContain(`${TASK_CREDENTIAL_VARIABLE}=(hidden)`);

  for (const request of [{ path: '/api/agent/task' }, { method: 'POST', path: TASK_MCP_PATH, body: {} }]) {
    for (const token of [undefined, credential.replace(task.id, other.id), credential.replace('task', 'TASK')])
      expect((await send(world, { ...request, token })).code).toBe('UNAUTHORIZED');
    const fromPage = await send(world, { ...request, token: credential, headers: { origin: 'http://127.0.0.1:3000' } });
    expect(fromPage.code).toBe('FORBIDDEN_ORIGIN');
  }
});

test('a WebSocket needs a ticket, which works once, from our own page, and for nothing else', async () => {
  const open = (path, headers?) => send(world, { path, headers: { ...WEBSOCKET, ...headers } });
  const { path } = await world.act(task.id, 'terminal/tickets', { kind: 'shell' });
  const [address, ticket] = path.split('=');
  const { token, url } = world.server();

  for (const refused of [`${address}=`, `${address}=${token}`, `${address}=${credential}`, '/', '/api/events'])
    expect((await open(refused)).code, refused).toBe('UNAUTHORIZED');
  const preview = `http://127.0.0.1:${Number(new URL(url).port) + 1}`;
  expect((await open(path, { origin: preview })).code).toBe('FORBIDDEN_ORIGIN');
  expect((await open(path, { host: 'rebound.example' })).code).toBe('FORBIDDEN_HOST');
  expect((await send(world, { path: '/api/system', token: ticket })).code).toBe('UNAUTHORIZED');
  // An offer of another protocol is declined, and the request then meets the same guards as any other.
  expect((await open('/api/system', { upgrade: 'h2c' })).code).toBe('UNAUTHORIZED');

  const opened = await open(path, { origin: url });
  opened.close();
  expect(opened.status).toBe(101);
  expect((await open(path, { origin: url })).code).toBe('UNAUTHORIZED');
});
