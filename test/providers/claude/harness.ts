import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { ProcessTree } from '../../../src/platform/process-tree.ts';
import { claudeDescriptor } from '../../../src/providers/claude/descriptor.ts';
import { startModelApi } from '../../support/model-api.ts';
import { scratchEnvironment, scratchFolder } from '../../support/scratch.ts';

/** The real Claude Code, with a scratch home and a scripted API. All of it ends with the test. */
export async function setUp() {
  const root = scratchFolder();
  const cwd = join(root, 'work space');
  mkdirSync(cwd);
  const api = await startModelApi();
  const env = scratchEnvironment(root, api.env);
  const trees = [];
  onTestFinished(async () => {
    await Promise.all([api.close(), ...trees.map((tree) => tree.close())]);
    rmSync(root, { recursive: true, force: true });
  });

  /** A variable that is undefined in `context.env` is left out. */
  const provider = (context = {}) =>
    claudeDescriptor.create({
      bundledPath: claudeDescriptor.bundledPath(),
      isolateConfig: false,
      newProcessTree: () => trees[trees.push(new ProcessTree()) - 1],
      ...context,
      env: JSON.parse(JSON.stringify({ ...env, ...context.env })),
    });
  const defaults = { cwd, stateDir: join(root, 'state'), permissions: 'full', signal: new AbortController().signal };
  const open = async (options = {}, context = {}) => (await provider(context)).openSession({ ...defaults, ...options });
  return { root, cwd, api, env, provider, open };
}

export async function runTurn(session, prompt, { onMessage, ...options } = {}) {
  const messages = [];
  const ask = () => Promise.reject(new Error('Nothing should be asked.'));
  for await (const message of session.executeQuery({ prompt, ask, signal: new AbortController().signal, ...options })) {
    messages.push(message);
    await onMessage?.(message);
  }
  const all = (type) => messages.filter((message) => message.type === type);
  const joined = (type) =>
    all(type)
      .map(({ content }) => content)
      .join('');
  const last = messages.at(-1);
  const [handle, usage] = [all('session').at(-1)?.handle, all('usage').at(-1)?.usage];
  return { all, joined, last, handle, usage, error: last?.error, text: joined('stream') };
}

export const fullId = (session, alias) => session.catalog.models.find(({ id }) => id === alias).aliases[0];
export const bash = (command) => ({ tool: 'Bash', input: { command } });
export const write = (file_path) => ({ tool: 'Write', input: { file_path, content: 'new\n' } });
