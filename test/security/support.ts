import { request } from 'node:http';
import { routes } from '../../src/contracts/api/index.ts';

/** Every route of the table, with `value` for each parameter of its path. */
export function everyRoute(value = 'x') {
  return Object.entries(routes).map(([key, route]) => {
    const [method, pattern] = key.split(' ');
    return { key, route, method, path: `/api${pattern.replace(/:\w+/g, value)}` };
  });
}

/** Node's own client, which sends paths and headers as given. A stream or a socket resolves as it opens, with `close`. */
export function send(world, { method = 'GET', path, headers = {}, body, token, unfinished }) {
  const { hostname, port } = new URL(world.server().url);
  const authorization = token === undefined ? {} : { authorization: `Bearer ${token}` };
  const options = { hostname, port, method, path, agent: false, headers: { ...authorization, ...headers } };
  return new Promise((resolve, reject) => {
    const sent = request(options).on('error', reject);
    sent.on('upgrade', ({ statusCode }, socket) => resolve({ status: statusCode, close: () => socket.destroy() }));
    sent.on('response', async (response) => {
      const reply = { status: response.statusCode, headers: response.headers, text: '', close: () => sent.destroy() };
      if (reply.headers['content-type']?.startsWith('text/event-stream')) return resolve(reply);
      for await (const text of response.setEncoding('utf8')) reply.text += text;
      sent.destroy();
      resolve({ ...reply, code: /^\{"error":\{"code":"(\w+)"/.exec(reply.text)?.[1] });
    });
    if (unfinished) sent.write(body);
    else sent.end(typeof body === 'object' ? JSON.stringify(body) : body);
  });
}
