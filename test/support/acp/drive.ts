import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { ProcessTree } from '../../../src/platform/process-tree.ts';
import { scratchEnvironment, scratchFolder } from '../scratch.ts';

/** Scratch folders, and a provider's context as a worker would give it. All of it goes when the test ends. */
export function providerBench() {
  const root = scratchFolder();
  const cwd = join(root, 'work');
  mkdirSync(cwd);
  const env = scratchEnvironment(root);
  const trees = [];
  onTestFinished(async () => {
    await Promise.all(trees.map((tree) => tree.close()));
    rmSync(root, { recursive: true, force: true });
  });
  const newProcessTree = () => trees[trees.push(new ProcessTree()) - 1];
  return {
    root,
    cwd,
    env,
    context: { env, isolateConfig: false, newProcessTree },
    options: { cwd, stateDir: join(root, 'state'), permissions: 'full', signal: new AbortController().signal },
  };
}

/** Runs one turn to its end. `tools` pairs each call with its result. */
export async function runTurn(session, prompt, { onMessage, ...options } = {}) {
  const messages = [];
  const ask = () => Promise.reject(new Error('Nobody is there to ask.'));
  for await (const message of session.executeQuery({ prompt, signal: new AbortController().signal, ask, ...options })) {
    messages.push(message);
    onMessage?.(message);
  }
  const of = (type) => messages.filter((message) => message.type === type);
  const tools = of('tool_use').map(({ tool }) => {
    const results = of('tool_result').filter(({ toolId }) => toolId === tool.id);
    if (results.length !== 1) throw new Error(`${tool.name} has ${results.length} results.`);
    return { ...results[0], ...tool };
  });
  return {
    of,
    tools,
    last: messages.at(-1),
    text: of('stream').reduce((all, { content }) => all + content, ''),
    usage: of('usage').at(-1)?.usage,
    handle: of('session').at(-1)?.handle,
  };
}
