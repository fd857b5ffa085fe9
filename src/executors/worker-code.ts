import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { distPath } from '../platform/package-paths.ts';
import type { WorkerCode } from './executor.ts';

/** Its licence lets us depend on it, not ship it, so its one file is copied from the installed package. */
const AGENT_SDK = '@anthropic-ai/claude-agent-sdk';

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
    await writeFile(join(draft, name), content);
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
  ];
}
