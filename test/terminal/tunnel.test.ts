import { once } from 'node:events';
import { request } from 'node:http';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { WebSocket } from 'ws';
import { createWorld } from '../support/world.ts';

test("a link for a tunnel's name needs that name allowed, and then signs in and reaches terminals", async () => {
  const world = await createWorld();
  onTestFinished(() => world.close());
  const project = await world.project();
  const origin = 'https://board.example';
  const open = () => world.cli(['open', '--origin', origin, '--json'], { cwd: project.path });
  expect((await open()).json.error.suggestion).toContain('settings set allowedHosts board.example');
  await world.cli(['settings', 'set', 'allowedHosts', 'board.example']);
  const [address, code] = (await open()).json.url.split('#code=');
  expect(address).toBe(`${origin}/projects/${project.id}`);

  const { url, token } = world.server();
  const headers = { host: 'board.example', origin };
  const exchange = request(`${url}/api/auth/exchange`, { method: 'POST', headers }).end(JSON.stringify({ code }));
  expect(await json((await once(exchange, 'response'))[0])).toEqual({ token });
  const { path } = await world.act((await project.add('Look')).id, 'terminal/tickets', { kind: 'shell' });
  const [message] = await once(new WebSocket(url + path, { headers }), 'message');
  expect(JSON.parse(message)).toEqual({ type: 'ended' });
});
