import { once } from 'node:events';
import { connect, createServer } from 'node:net';

/**
 * A loopback relay in front of a server, whose link can be cut. The browser's own offline switch would not do: it
 * leaves shared workers and open connections alone.
 */
export async function startRelay(serverUrl) {
  const sockets = new Set();
  let cut = false;
  const relay = createServer((incoming) => {
    if (cut) return incoming.destroy();
    const outgoing = connect(Number(new URL(serverUrl).port), '127.0.0.1');
    for (const [from, to] of [
      [incoming, outgoing],
      [outgoing, incoming],
    ]) {
      sockets.add(from);
      from.on('error', () => to.destroy()).on('close', () => sockets.delete(from));
      from.pipe(to);
    }
  });
  await once(relay.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${relay.address().port}`,
    cut() {
      cut = true;
      for (const socket of sockets) socket.destroy();
    },
    mend() {
      cut = false;
    },
    close() {
      this.cut();
      relay.close();
    },
  };
}
