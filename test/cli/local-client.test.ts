import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { localClient } from '../../src/cli/local-client.ts';

async function clientOf(answer) {
  const server = createServer(answer);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return localClient({ url: `http://127.0.0.1:${server.address().port}` });
}

test.each([
  ['is cut off before its head', (request) => request.socket.destroy()],
  ["is another program's", (_, response) => response.writeHead(204).end()],
  ['is cut off in its body', (request, response) => response.write('{"pid"', () => request.socket.destroy())],
])('a reply that %s says that the server has gone', async (_, answer) => {
  const client = await clientOf(answer);
  await expect(client.call('GET /system')).rejects.toMatchObject({ info: { code: 'SERVER_UNREACHABLE' } });
});

test('a request that is given up ends its connection, and is not taken for a lost server', async () => {
  let closed;
  const client = await clientOf((_, response) => {
    closed = once(response, 'close');
    response.write(': open\n\n');
  });
  const stopper = new AbortController();
  const reply = await client.open('GET /events', { signal: stopper.signal });
  stopper.abort(new Error('Enough.'));
  await expect(reply.text()).rejects.toThrow('Enough.');
  await closed;
});
