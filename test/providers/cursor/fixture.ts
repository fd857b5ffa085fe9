import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { ProcessTree } from '../../../src/platform/process-tree.ts';
import { cursorDescriptor } from '../../../src/providers/cursor/descriptor.ts';
import { StreamParser } from '../../../src/providers/cursor/stream-parser.ts';
import { installCursor } from '../../support/cursor/index.ts';
import { scratchEnvironment, scratchFolder } from '../../support/scratch.ts';

export function setUp(options = {}) {
  const root = scratchFolder();
  const env = scratchEnvironment(root);
  const cwd = join(root, "the user's work");
  mkdirSync(join(cwd, '.git'), { recursive: true });
  const cursor = installCursor(join(root, 'bin'), options);
  const trees = [];
  onTestFinished(async () => {
    await Promise.all(trees.map((tree) => tree.close()));
    rmSync(root, { recursive: true, force: true });
  });
  const newProcessTree = () => trees[trees.push(new ProcessTree()) - 1];
  const provider = (context = {}) =>
    cursorDescriptor.create({ isolateConfig: true, newProcessTree, ...context, env: { ...env, ...context.env } });
  const open = async (session = {}, context = {}) =>
    (await provider(context)).openSession({
      cwd,
      stateDir: join(root, 'state'),
      permissions: 'full',
      signal: new AbortController().signal,
      ...session,
    });
  return { root, env, cwd, cursor, provider, open };
}

export async function turn(session, prompt, options = {}) {
  const messages = [];
  for await (const message of session.executeQuery({ prompt, signal: new AbortController().signal, ...options })) {
    messages.push(message);
  }
  return messages;
}

export function parse(events) {
  const parser = new StreamParser();
  const lines = events.map((event) => (typeof event === 'string' ? event : JSON.stringify(event)));
  return { parser, messages: [...parser.push(lines), ...parser.end()] };
}

export const ofType = (messages, type) => messages.filter((message) => message.type === type);

export const textOf = (messages, type = 'stream') =>
  ofType(messages, type)
    .map(({ content }) => content)
    .join('');
