// Runs the checkout on a data folder of its own. The web app reloads as it is edited; any other change to src/ builds
// and restarts the server, which runs outlive.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, watch } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve, sep } from 'node:path';
import { promisify } from 'node:util';
import { createServer } from 'vite';

const SETTLE_MS = 150;
const home = resolve(process.env.SIGNALBOX_DEV_HOME || join(homedir(), '.signalbox-dev'));
let server;
let port = '0';

async function stopServer() {
  if (server?.kill()) await once(server, 'exit');
}

/** A build that fails leaves the last server running. */
async function buildAndServe() {
  await promisify(execFile)(process.execPath, ['scripts/build.mjs', 'node']);
  await stopServer();
  server = spawn(process.execPath, ['dist/cli/signalbox.mjs', 'serve', '--port', port, '--no-open', '--json'], {
    env: { ...process.env, SIGNALBOX_HOME: home },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const [said] = await Promise.race([once(server.stdout, 'data'), once(server, 'close')]);
  const { url, error } = JSON.parse(said) ?? {};
  if (!url) throw new Error(error?.message ?? 'The server did not start.');
  port = new URL(url).port;
}

await buildAndServe().catch((error) => {
  console.error(error.message);
  process.exit(1);
});
const { url, token } = JSON.parse(readFileSync(join(home, 'server.json'), 'utf8'));
// The proxy keeps the Host header, so the server's check of the Origin passes.
const vite = await createServer({
  cacheDir: resolve('.cache/vite'),
  server: { host: '127.0.0.1', proxy: { '/api': { target: url, ws: true } } },
});
await vite.listen();

/** A restart forgets a link that was not used. A browser that is signed in stays so. */
async function signInLink() {
  const headers = { authorization: `Bearer ${token}` };
  const { code } = await (await fetch(`${url}/api/auth/codes`, { method: 'POST', headers })).json();
  return `${vite.resolvedUrls.local[0]}#code=${code}`;
}
console.log(`Open ${await signInLink()}`);
console.log(`For commands: SIGNALBOX_HOME=${home} node dist/cli/signalbox.mjs`);

let timer;
let restarts = Promise.resolve();
const restart = () =>
  buildAndServe()
    .then(signInLink)
    .then(
      (link) => console.log(`The server was restarted. To sign in: ${link}`),
      (error) => console.error(error.message),
    );
watch('src', { recursive: true }, (_, path) => {
  if (!path?.endsWith('.ts') || path.startsWith(`web${sep}`)) return;
  clearTimeout(timer);
  timer = setTimeout(() => {
    restarts = restarts.then(restart);
  }, SETTLE_MS);
});

// Vite has its own handler of SIGTERM, which exits.
process.on('exit', () => server.kill());
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => process.exit());
