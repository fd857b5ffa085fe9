import { accessSync, constants, readdirSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, isAbsolute, join } from 'node:path';
import type { Environment } from '../contracts/values.ts';

export function homeOf(env: Environment): string {
  return env.HOME ?? env.USERPROFILE ?? homedir();
}

export function expandHome(path: string, env: Environment): string {
  return /^~($|[/\\])/.test(path) ? join(homeOf(env), path.slice(1)) : path;
}

export function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** The folders inside `parent`, highest version first. */
export function versionFolders(parent: string): string[] {
  try {
    return readdirSync(parent)
      .sort((a, b) => b.localeCompare(a, 'en', { numeric: true }))
      .map((name) => join(parent, name));
  } catch {
    return [];
  }
}

/** PATH, then where installers put programs: a service or a desktop launcher starts with a bare PATH. */
export function programFolders(env: Environment): string[] {
  const home = homeOf(env);
  const folders = [
    ...(env.PATH ?? env.Path ?? '').split(delimiter).filter(isAbsolute),
    ...[
      '.local/bin',
      '.volta/bin',
      '.bun/bin',
      '.npm-global/bin',
      '.asdf/shims',
      '.local/share/mise/shims',
      '.linuxbrew/bin',
    ].map((folder) => join(home, folder)),
    ...versionFolders(join(env.NVM_DIR ?? join(home, '.nvm'), 'versions', 'node')).map((folder) => join(folder, 'bin')),
    ...(env.HOMEBREW_PREFIX ? [join(env.HOMEBREW_PREFIX, 'bin')] : []),
    ...(process.platform === 'win32' ? [] : ['/opt/homebrew/bin', '/usr/local/bin', '/home/linuxbrew/.linuxbrew/bin']),
  ];
  return [...new Set(folders)];
}

/** Looks for a program by name or path. `searched` is for telling the user where we looked. */
export function findProgram(name: string, env: Environment): { path?: string; searched: string[] } {
  const endings = process.platform === 'win32' ? ['.exe', '.cmd', ''] : [''];
  const firstOf = (paths: string[]) =>
    paths.flatMap((path) => endings.map((ending) => path + ending)).find(isExecutable);
  if (/[/\\]/.test(name)) {
    const searched = [expandHome(name, env)];
    return { path: firstOf(searched), searched };
  }
  const searched = programFolders(env);
  return { path: firstOf(searched.map((folder) => join(folder, name))), searched };
}

/** Adds folders to the end of PATH, so that a script found outside it still finds its interpreter. */
export function withPathFolders(env: Environment, ...folders: string[]): Environment {
  const key = 'Path' in env ? 'Path' : 'PATH';
  const current = (env[key] ?? '').split(delimiter).filter(Boolean);
  return { ...env, [key]: [...new Set([...current, ...folders])].join(delimiter) };
}
