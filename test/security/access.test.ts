import { existsSync, readdirSync, readFileSync, readlinkSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { LIMITS } from '../../src/contracts/limits.ts';
import { createWorld } from '../support/world.ts';
import { everyRoute, send } from './support.ts';

/** Adding to this list is a decision about security. */
const PUBLIC = ['GET /health', 'POST /auth/exchange'];

let world;
let token;
let port;
let task;
const asUser = (request) => send(world, { token, ...request });

beforeAll(async () => {
  world = await createWorld();
  ({ token } = world.server());
  port = Number(new URL(world.server().url).port);
  task = await (await world.project()).run('Be there');
});
afterAll(() => world.close());

describe('the token', () => {
  test('is needed by every route, before the request is looked at', async () => {
    expect(everyRoute().flatMap(({ key, route }) => (route.public ? key : []))).toEqual(PUBLIC);
    const almost = token.slice(0, -1);
    for (const { key, method, path } of everyRoute(task.id).filter(({ key }) => !PUBLIC.includes(key))) {
      for (const attempt of [
        { path: `${path}?token=${token}&access_token=${token}`, headers: { cookie: `token=${token}` } },
        { path, token: almost },
      ]) {
        expect((await send(world, { method, ...attempt })).code, key).toBe('UNAUTHORIZED');
      }
    }
    for (const path of ['/api/nothing', '/%61pi/system', '/x/../api/system', '/api/system/'])
      expect((await send(world, { path })).code, path).toBe('UNAUTHORIZED');
    expect((await send(world, { method: 'HEAD', path: '/api/system' })).status).not.toBe(200);
    expect(await world.task(task.id)).toEqual(task);
  });

  test('is given for a code once', async () => {
    const exchange = { method: 'POST', path: '/api/auth/exchange', body: await world.call('POST /auth/codes') };
    expect((await send(world, { path: '/api/system', token: exchange.body.code })).code).toBe('UNAUTHORIZED');
    expect(JSON.parse((await send(world, exchange)).text)).toEqual({ token });
    expect((await send(world, exchange)).code).toBe('UNAUTHORIZED');
  });
});

describe('where a request comes from', () => {
  test("matters on every route: a task's preview on another port, or a name that was pointed here, is refused", async () => {
    for (const { key, method, path } of everyRoute(task.id)) {
      const preview = await asUser({ method, path, headers: { origin: `http://127.0.0.1:${port + 1}` } });
      const rebound = await asUser({ method, path, headers: { host: `rebound.example:${port}` } });
      expect([preview.code, rebound.code], key).toEqual(['FORBIDDEN_ORIGIN', 'FORBIDDEN_HOST']);
    }
  });

  test('is matched whole, and no other page is ever allowed by a header', async () => {
    const path = '/api/system';
    for (const origin of ['null', '', 'http://127.0.0.1', `http://127.0.0.1:${port}.example`, 'https://page.example']) {
      const { code, headers } = await asUser({ method: 'OPTIONS', path, headers: { origin } });
      expect([code, headers['access-control-allow-origin']], origin).toEqual(['FORBIDDEN_ORIGIN', undefined]);
    }
    for (const host of ['localhost.example', '127.0.0.1.example', '192.0.2.1'])
      expect((await asUser({ path: '/', headers: { host } })).code, host).toBe('FORBIDDEN_HOST');
    for (const host of [`localhost:${port}`, `127.0.0.1:${port}`, `[::1]:${port}`])
      expect((await asUser({ path, headers: { host, origin: `http://${host}` } })).status, host).toBe(200);
  });

  test('can be a tunnel that the user has named', async () => {
    const request = { path: '/api/system', headers: { host: 'tunnel.example', origin: 'https://tunnel.example' } };
    expect((await asUser(request)).code).toBe('FORBIDDEN_HOST');
    await world.call('PATCH /settings', { body: { allowedHosts: ['tunnel.example'] } });
    expect((await asUser(request)).status).toBe(200);
    expect((await send(world, request)).code).toBe('UNAUTHORIZED');
  });
});

describe('on this machine', () => {
  /** The TCP addresses that one of our processes listens on, as the kernel writes them. */
  function listeningOn(pid) {
    const links = readdirSync(`/proc/${pid}/fd`).flatMap((fd) => {
      try {
        return readlinkSync(`/proc/${pid}/fd/${fd}`);
      } catch {
        return [];
      }
    });
    const tables = ['tcp', 'tcp6'].map((name) => `/proc/${pid}/net/${name}`).filter(existsSync);
    const rows = tables
      .flatMap((table) => readFileSync(table, 'utf8').split('\n'))
      .map((row) => row.trim().split(/ +/));
    return rows.flatMap((row) => (row[3] === '0A' && links.includes(`socket:[${row[9]}]`) ? row[1] : []));
  }

  test.skipIf(process.platform !== 'linux')('the only port is the server’s, on loopback', async () => {
    await world.task(task.id);
    expect(listeningOn(world.server().pid)).toEqual([`0100007F:${port.toString(16).toUpperCase().padStart(4, '0')}`]);
    expect(world.workers().map(listeningOn)).toEqual([[]]);
  });

  test("other users can reach neither the data nor the worker's socket", () => {
    const worker = join('workers', readdirSync(join(world.home, 'workers'))[0]);
    const modeOf = (path) => (statSync(join(world.home, path)).mode & 0o777).toString(8);
    expect(['.', worker].map(modeOf)).toEqual(['700', '700']);
    expect(['server.json', 'secrets.json', join(worker, 'socket')].map(modeOf)).toEqual(['600', '600', '600']);
  });
});

describe('limits', () => {
  const post = (body, more?) => asUser({ method: 'POST', path: '/api/tasks', body, ...more });

  test('a request that is too large is refused before it has been sent', async () => {
    const headers = { 'content-length': String(LIMITS.requestBytes + 1) };
    expect(await post('{', { headers, unfinished: true })).toMatchObject({ status: 413, code: 'REQUEST_TOO_LARGE' });
    const endless = { method: 'POST', path: '/api/auth/exchange', body: ' '.repeat(5000), unfinished: true };
    expect(await send(world, endless)).toMatchObject({ status: 413, code: 'REQUEST_TOO_LARGE' });
  });

  test('one that is too deep or too wide is refused by name', async () => {
    expect((await post('['.repeat(1_000_000))).text).toContain(`nested more than ${LIMITS.requestNesting} deep`);
    const wide = await post({ labels: Array(LIMITS.requestValues + 1).fill(0) });
    expect(wide.text).toContain(`more than ${LIMITS.requestValues} values`);
  });

  test("an agent's tool input that is nested without end is cut, and holds up no run", async () => {
    const deep = `${'['.repeat(50_000)}${']'.repeat(50_000)}`;
    const call = `{"type":"tool_call","subtype":"started","call_id":"c","tool_call":{"oddToolCall":{"args":{"deep":${deep}}}}}`;
    world.cursor.script('Go deep', [{ raw: call }, { text: 'Back.' }]);
    const { id, status } = await (await world.project()).run('Go deep');
    expect([status, await world.text(id)]).toEqual(['review', 'Back.']);
    expect(JSON.stringify(await world.events(id, 'tool_use'))).toContain('(nested too deeply)');
  });

  test("a stranger's failures are refused as too many, and never keep the user out", async () => {
    const exchange = (code) => send(world, { method: 'POST', path: '/api/auth/exchange', body: { code } });
    const { code } = await world.call('POST /auth/codes');
    // The count starts again each minute, which may fall anywhere in here.
    let failures = 0;
    while ((await exchange('wrong')).status === 401) expect(++failures).toBeLessThan(4 * LIMITS.failedSignInsPerMinute);
    expect((await asUser({ path: '/api/system' })).status).toBe(200);
    expect(JSON.parse((await exchange(code)).text)).toEqual({ token });
  });

  test('open streams are counted, other requests go on, and closing one makes room', async () => {
    const open = () => asUser({ path: '/api/events?changes=true&after=1000000' });
    const streams = [];
    while (streams.length < LIMITS.openStreams) streams.push(...(await Promise.all(Array.from({ length: 50 }, open))));
    expect(new Set(streams.map(({ status }) => status))).toEqual(new Set([200]));
    expect(await open()).toMatchObject({ status: 429, code: 'TOO_MANY_STREAMS' });
    expect((await asUser({ path: '/api/tasks' })).status).toBe(200);
    streams.pop().close();
    await expect.poll(async () => streams[streams.push(await open()) - 1].status).toBe(200);
    for (const { close } of streams) close();
  });
});
