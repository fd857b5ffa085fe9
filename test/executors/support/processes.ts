import { randomInt } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { listProcesses } from '../../../src/platform/process-table.ts';
import { endProcess, eventually } from '../../support/world.ts';

function read(pid, name) {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'utf8').replaceAll('\0', ' ').trim();
  } catch {
    return '';
  }
}

/** Every process, with its command line. Those in sandboxes, containers and pods are among them. */
export async function processes() {
  return (await listProcesses()).map((entry) => ({ ...entry, command: read(entry.pid, 'cmdline') }));
}

export async function descendantsOf(pid) {
  const all = await processes();
  const found = all.filter(({ parent }) => parent === pid);
  for (const member of found) found.push(...all.filter(({ parent }) => parent === member.pid));
  return found;
}

/** A `sleep` of a length that no other has. An agent waits in it, wherever it runs, until the test ends that process. */
export function pause() {
  const command = `sleep ${randomInt(1e8, 1e9)}`;
  const find = async () => (await processes()).find((entry) => entry.command.replace(/^\S*\//, '') === command);
  return {
    command,
    reached: () => eventually(find, () => command),
    release: async () => endProcess((await eventually(find, () => command)).pid, 'SIGINT'),
    isRunning: async () => (await find()) !== undefined,
    toString: () => command,
  };
}
