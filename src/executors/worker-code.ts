import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { distPath } from '../platform/package-paths.ts';
import type { WorkerCode } from './executor.ts';

/** Its licence lets us depend on it, not ship it, so its one file is copied from the installed package. */
const AGENT_SDK = '@anthropic-ai/claude-agent-sdk';
const PTY = '@lydell/node-pty';
const PTY_FILE = /^(?!node_modules).*(\.(js|json|node|dll|exe)|spawn-helper|LICENSE)$/;

export function workerCode(home: string, version: string): WorkerCode {
  return { version, folder: join(home, 'worker-code', version), entry: 'worker.mjs' };
}

/** Copies this build's worker under its content hash, where an upgrade can't change it while it runs. */
export async function installWorkerCode(home: string): Promise<WorkerCode> {
  const files = await workerFiles();
  const hash = createHash('sha256');
  for (const [name, content] of files) hash.update(name).update(content);
  const code = workerCode(home, hash.digest('hex').slice(0, 12));
  if (existsSync(code.folder)) return code;

  const draft = `${code.folder}.draft`;
  await rm(draft, { recursive: true, force: true });
  for (const [name, content] of files) {
    await mkdir(dirname(join(draft, name)), { recursive: true });
    await writeFile(join(draft, name), content, { mode: name.endsWith('/spawn-helper') ? 0o755 : 0o644 });
  }
  await rename(draft, code.folder);
  return code;
}

async function workerFiles(): Promise<[name: string, content: Buffer | string][]> {
  const built = distPath('worker');
  const names = (await readdir(built)).sort();
  return [
    ...(await Promise.all(
      names.map(async (name): Promise<[string, Buffer]> => [name, await readFile(join(built, name))]),
    )),
    [`node_modules/${AGENT_SDK}/package.json`, '{"type":"module","exports":"./sdk.mjs"}'],
    [`node_modules/${AGENT_SDK}/sdk.mjs`, await readFile(createRequire(import.meta.url).resolve(AGENT_SDK))],
    ...(await ptyFiles()),
  ];
}

/** The pty library, with this machine's binary if that is installed. A worker that it does not fit does without. */
async function ptyFiles(): Promise<[name: string, content: Buffer][]> {
  const library = createRequire(import.meta.url).resolve(`${PTY}/package.json`);
  const binary = `${PTY}-${process.platform}-${process.arch}`;
  const binaryFolder = createRequire(library)
    .resolve.paths(binary)
    ?.map((modules) => join(modules, binary))
    .find(existsSync);
  const files: [string, Buffer][] = [];
  for (const [name, folder] of Object.entries({ [PTY]: dirname(library), [binary]: binaryFolder })) {
    if (!folder) continue;
    const paths = (await readdir(folder, { recursive: true })).map((path) => path.replaceAll('\\', '/'));
    for (const path of paths.filter((found) => PTY_FILE.test(found)).sort())
      files.push([`node_modules/${name}/${path}`, await readFile(join(folder, path))]);
  }
  return files;
}
