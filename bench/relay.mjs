// The floor: it parses the same agents' lines and forwards each to its clients. It stores nothing.
import { spawn } from 'node:child_process';
import { createServer } from 'node:http';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';

const [port, agent] = process.argv.slice(2);
const clients = new Set();
let tasks = 0;

function start(prompt) {
  const taskId = String(++tasks);
  const child = spawn(agent, ['stream-json'], { stdio: ['pipe', 'pipe', 'inherit'] });
  child.stdin.end(prompt);
  createInterface({ input: child.stdout }).on('line', (line) => {
    const { type, message } = JSON.parse(line);
    if (type === 'system') return;
    const event =
      type === 'result' ? { type: 'status', status: 'review' } : { type: 'stream', content: message.content[0].text };
    for (const client of clients) client.write(`data: ${JSON.stringify({ taskId, ...event })}\n\n`);
  });
}

createServer(async (request, response) => {
  if (request.url.startsWith('/api/events')) {
    clients.add(response.once('close', () => clients.delete(response)));
    response.write(':\n\n');
    return;
  }
  if (request.method === 'POST') start(await text(request));
  response.end('{}');
}).listen(Number(port), '127.0.0.1');
