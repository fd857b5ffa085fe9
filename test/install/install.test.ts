// `npm run test:install`. It installs the committed state of this repository, with the registry that npm is set to use.
import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import manifest from '../../package.json';
import { overStdio } from '../mcp/client.ts';
import { scratchFolder } from '../support/scratch.ts';
import { createWorld } from '../support/world.ts';

const INSTALL_MS = 900_000;
const root = scratchFolder();
const clone = join(root, 'clone');
const run = promisify(execFile);
/** `npm run` tells its children about this package, which a user's own shell would not. */
const shellEnv = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^(npm_(?!config_(registry|cache|userconfig)$)|NODE_ENV$)/.test(name),
  ),
);
const npm = (cwd, ...args) => run('npm', [...args, '--no-audit', '--no-fund'], { cwd, env: shellEnv });
let packed;

beforeAll(async () => {
  await run('git', ['clone', '--quiet', fileURLToPath(new URL('../..', import.meta.url)), clone]);
  packed = await npm(clone, 'pack', '--json', '--pack-destination', root);
  for (const built of ['node_modules', 'dist']) rmSync(join(clone, built), { recursive: true });
}, INSTALL_MS);
afterAll(() => rmSync(root, { recursive: true, force: true }));

test('a fresh clone is built once, and packs the build with its licences and no source', () => {
  expect(packed.stderr.match(/Building dist\/cli/g)).toHaveLength(1);
  const paths = JSON.parse(packed.stdout)[0].files.map(({ path }) => path);
  for (const part of ['cli', 'worker', 'web']) expect(paths).toContain(`dist/${part}/THIRD-PARTY-LICENSES.txt`);
  expect(paths.filter((path) => /^(src|test|scripts)\//.test(path))).toEqual([]);
});

describe.each([
  ['the tarball, globally', () => join(root, JSON.parse(packed.stdout)[0].filename), true],
  ['a git URL', () => `git+${pathToFileURL(clone)}`, false],
  ['a git URL, globally', () => `git+${pathToFileURL(clone)}`, true],
])('installed from %s', (name, source, isGlobal) => {
  const folder = join(root, name.replace(/\W+/g, '-'));
  const bin = join(folder, isGlobal ? 'bin' : 'node_modules/.bin', 'signalbox');
  let world;
  let repository;
  const signalbox = (args, options?) => world.cli(args, { bin, cwd: repository.path, ...options });

  beforeAll(async () => {
    mkdirSync(folder);
    writeFileSync(join(folder, 'package.json'), '{"private":true}');
    await npm(folder, 'install', source(), ...(isGlobal ? ['--global', '--prefix', folder] : []));
    world = await createWorld({ start: false });
    repository = world.repository();
  }, INSTALL_MS);
  afterAll(async () => {
    await world?.close();
    rmSync(folder, { recursive: true, force: true });
  });

  test('it stands alone, with no build tools', async () => {
    expect(realpathSync(bin).startsWith(folder)).toBe(true);
    expect((await run(bin, ['--version'], { env: world.env })).stdout.trim()).toBe(manifest.version);
    const installed = readdirSync(folder, { recursive: true }).join('\n');
    expect(installed).not.toMatch(/node_modules\/(typescript|vite|tsdown|rolldown|esbuild|node-gyp|react)$/m);
    const licenses = (part) => readFileSync(join(realpathSync(bin), '../..', part, 'THIRD-PARTY-LICENSES.txt'), 'utf8');
    expect(licenses('cli')).toMatch(/^commander .*\n[\s\S]*Permission is hereby granted/m);
    expect(licenses('web')).toMatch(/^@fontsource-variable\/inter [\s\S]*^react /m);
  });

  test('it runs a task on the real Claude, and gives its board, its terminal and MCP', async () => {
    world.api.script('Make c', [{ tool: 'Bash', input: { command: 'echo made > c.txt' } }]);
    const { json: task } = await signalbox(['run', 'Make c', '--model', 'sonnet', '--json']);
    expect(task).toMatchObject({ status: 'review', diff: { files: 1 } });

    const { url } = world.server();
    const [, script] = /<script[^>]* src="([^"]+)"/.exec(await (await fetch(url)).text());
    expect((await fetch(url + script)).headers.get('content-type')).toContain('javascript');

    const { stdout } = await signalbox(['task', 'terminal', task.id], { input: 'tty; cat c.txt\n' });
    expect(stdout).toMatch(/\/dev\/(pts|ttys)[\s\S]*made/);
    expect(stdout, "it is node-pty's, not that of script").not.toContain('\u001b_');

    const mcp = await overStdio(bin, { cwd: repository.path, env: world.env });
    expect(await mcp.use('list_tasks')).toMatchObject({ tasks: [{ id: task.id }] });
    await mcp.close();

    expect((await signalbox(['task', 'merge', task.id])).code).toBe(0);
    expect(existsSync(join(repository.path, 'c.txt'))).toBe(true);
  });

  test('its demo runs to the end', async () => {
    expect((await signalbox(['demo', '--json'])).json.task.status).toBe('done');
  });
});
