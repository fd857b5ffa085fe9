import { readFileSync } from 'node:fs';
import { createParser } from 'eventsource-parser';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { createWorld } from '../support/world.ts';

let world;
let project;
beforeAll(async () => {
  world = await createWorld();
  project = await world.project();
});
afterAll(() => world.close());

function request(path, { headers, ...init } = {}) {
  const { url, token } = world.server();
  return fetch(`${url}/api${path}`, { ...init, headers: { authorization: `Bearer ${token}`, ...headers } });
}

/** Reads a stream until `isLast` says so. */
async function follow(path, isLast, headers?) {
  const response = await request(path, { headers });
  const events = [];
  const parser = createParser({ onEvent: ({ id, data }) => events.push({ id, ...JSON.parse(data) }) });
  for await (const text of response.body.pipeThrough(new TextDecoderStream())) {
    parser.feed(text);
    if (events.some(isLast)) break;
  }
  return events;
}

test('the event stream gives each event once, live or later, from a seq or from Last-Event-ID', async () => {
  world.cursor.script('stream', [{ flood: 50, perSecond: 500 }]);
  const other = await project.run('another task');
  const { id } = await project.start('stream');
  const inReview = (event) => event.taskId === id && event.status === 'review';
  const live = await follow(`/events?after=0&task=${id}`, inReview);
  expect(live).toEqual((await world.events(id)).map((event) => ({ id: String(event.seq), ...event })));

  expect(await follow(`/events?after=${live[2].seq}&task=${id}`, inReview)).toEqual(live.slice(3));
  expect(await follow(`/events?after=0&task=${id}`, inReview, { 'last-event-id': live[4].id })).toEqual(live.slice(5));
  expect(new Set((await follow('/events?after=0', inReview)).map(({ taskId }) => taskId))).toEqual(
    new Set([other.id, id]),
  );
});

test('a client that reads nothing slows no run, and later misses nothing', async () => {
  world.cursor.script('loud', [{ flood: 4000, text: 'x'.repeat(2000) }]);
  const { id } = await project.add('loud');
  const stalled = await request(`/events?task=${id}`);
  await world.act(id, 'start');
  expect((await world.settled(id)).status).toBe('review');
  let text = '';
  for await (const part of stalled.body.pipeThrough(new TextDecoderStream())) {
    text += part;
    if (text.slice(-5000).includes('"status":"review"')) break;
  }
  expect([...text.matchAll(/^id: (\d+)$/gm)].map(([, seq]) => Number(seq))).toEqual(
    (await world.events(id)).map(({ seq }) => seq),
  );
});

test.each([
  ['{', 400, 'not valid JSON'],
  ['{}', 400, 'projectId is missing; prompt is missing.'],
  [
    '{"projectId":"x","prompt":1,"priority":1e9,"colour":1}',
    400,
    'prompt must be text; priority must be at most 1000000; The request has no field named colour.',
  ],
  ['{"projectId":"x","prompt":"y","permissions":"all"}', 400, 'permissions must be one of full, ask, read-only.'],
  ['{"projectId":"x","prompt":"y"}', 404, 'There is no project x.'],
])('the body %s is refused with its cause', async (body, status, message) => {
  const response = await request('/tasks', { method: 'POST', body });
  expect([response.status, (await response.json()).error.message]).toEqual([status, expect.stringContaining(message)]);
});

test('a task is found by a start of its id, its words or its label, and a cycle is refused with its path', async () => {
  const a = await project.add('Paint the 100% shed', { labels: ['garden'] });
  const b = await project.add('Oil the gate', { dependsOn: [a.id] });
  const ids = async (query) => (await world.call('GET /tasks', { query })).tasks.map(({ id }) => id);
  expect((await world.task(a.id.slice(0, 5))).id).toBe(a.id);
  expect([await ids({ q: 'SHED 100%' }), await ids({ label: 'garden' }), await ids({ q: '_' })]).toEqual([
    [a.id],
    [a.id],
    [],
  ]);
  await expect(world.call('PATCH /tasks/:id', { params: { id: a.id }, body: { dependsOn: [b.id] } })).rejects.toThrow(
    `${a.id} → ${b.id} → ${a.id}`,
  );
});

test('docs/openapi.json is what the server describes', async () => {
  const committed = JSON.parse(readFileSync(new URL('../../docs/openapi.json', import.meta.url), 'utf8'));
  expect(committed, 'The API has changed. Run `npm run openapi`.').toEqual(await world.call('GET /openapi.json'));
});

test('the OpenAPI document describes the fixed routes, and every reference in it resolves', async () => {
  const document = await world.call('GET /openapi.json');
  const fixed = [
    '/projects',
    '/tasks',
    '/tasks/{id}',
    '/tasks/{id}/start',
    '/events',
    '/setup/{name}-status',
    '/setup/{name}-config',
  ];
  expect(Object.keys(document.paths)).toEqual(expect.arrayContaining(fixed.map((path) => `/api${path}`)));
  const references = [...JSON.stringify(document).matchAll(/"\$ref":"#\/([^"]+)"/g)].map(([, path]) => path.split('/'));
  expect(references.filter((path) => !path.reduce((part, key) => part?.[key], document))).toEqual([]);
});
