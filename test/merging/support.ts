import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeFiles } from '../support/scratch.ts';

let prompts = 0;

export const read = (...path) => readFileSync(join(...path), 'utf8');
export const flagsOf = ({ flags = [] }) => flags.map(({ kind, files }) => [kind, ...files]);

export function addHook(project, name, script, folder = '.git/hooks') {
  writeFiles(project.path, { [`${folder}/${name}`]: `#!/bin/sh\n${script}\n` });
  chmodSync(join(project.path, folder, name), 0o755);
}

/** Tasks whose agent runs a shell command. */
export function shellTasks(world) {
  const promptFor = (shell) => {
    const prompt = `Change number ${++prompts}.`;
    world.cursor.script(prompt, [{ shell }]);
    return prompt;
  };
  const settledAfter = async (id, verb, body?) => {
    await world.act(id, verb, body);
    return world.settled(id);
  };
  return {
    settledAfter,
    work: (project, shell, fields?) => project.run(promptFor(shell), fields),
    more: (id, shell) => settledAfter(id, 'send', { message: promptFor(shell) }),
    merge: (id, body?) => settledAfter(id, 'merge', body),
    cleanedUp: (id) =>
      world.until(id, ({ worktree, warnings }) => !worktree || warnings.some(({ kind }) => kind === 'clean_up_held')),
  };
}
