import { execFile, execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { promisify } from 'node:util';

/** Pids are reused, so a process is known by its pid and its start time together. */
export interface ProcessIdentity {
  pid: number;
  started: string;
}

export interface ProcessEntry extends ProcessIdentity {
  parent: number;
  group: number;
  hasVariable(name: string): boolean;
}

let bootId: string | undefined;

function readOrEmpty(path: string): string {
  try {
    return readFileSync(path, 'latin1');
  } catch {
    return '';
  }
}

function linuxEntry(pid: number): ProcessEntry | undefined {
  const stat = readOrEmpty(`/proc/${pid}/stat`);
  // The command name may hold spaces and brackets.
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  if (!stat || fields[0] === 'Z' || fields[0] === 'X') return undefined;
  bootId ??= readOrEmpty('/proc/sys/kernel/random/boot_id').trim();
  let environment: string | undefined;
  return {
    pid,
    parent: Number(fields[1]),
    group: Number(fields[2]),
    started: `${bootId}:${fields[19]}`,
    hasVariable(name) {
      environment ??= readOrEmpty(`/proc/${pid}/environ`);
      return environment.includes(`${name}=`);
    },
  };
}

const PS_COLUMNS = ['-ww', '-E', '-o', 'pid=,ppid=,pgid=,stat=,lstart=,command='];
const PS_OPTIONS = { encoding: 'utf8', env: { LC_ALL: 'C', TZ: 'UTC' }, maxBuffer: 256 * 1024 * 1024 } as const;

export function parsePs(output: string): ProcessEntry[] {
  return output.split('\n').flatMap((line) => {
    const [, pid, parent, group, state, started, rest = ''] =
      /^\s*(\d+)\s+(\d+)\s+(\d+)\s+(\S+)\s+(\w+ \w+ +\d+ [\d:]+ \d+)(.*)$/s.exec(line) ?? [];
    if (!started || state?.startsWith('Z')) return [];
    const hasVariable = (name: string) => rest.includes(` ${name}=`);
    return [{ pid: Number(pid), parent: Number(parent), group: Number(group), started, hasVariable }];
  });
}

/** Every live process. Windows has no such table here, and gives none. */
export async function listProcesses(): Promise<ProcessEntry[]> {
  if (process.platform === 'win32') return [];
  if (process.platform === 'linux') {
    return readdirSync('/proc').flatMap((name) => (/^\d+$/.test(name) && linuxEntry(Number(name))) || []);
  }
  return parsePs((await promisify(execFile)('/bin/ps', ['-A', ...PS_COLUMNS], PS_OPTIONS)).stdout);
}

export function identify(pid: number): ProcessIdentity | undefined {
  try {
    if (process.platform === 'win32') return process.kill(pid, 0) && { pid, started: '' };
    const entry =
      process.platform === 'linux'
        ? linuxEntry(pid)
        : parsePs(execFileSync('/bin/ps', ['-p', String(pid), ...PS_COLUMNS], PS_OPTIONS))[0];
    return entry && { pid, started: entry.started };
  } catch {
    return undefined;
  }
}

export function isAlive({ pid, started }: ProcessIdentity): boolean {
  return identify(pid)?.started === started;
}
