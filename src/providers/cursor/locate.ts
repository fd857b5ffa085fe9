import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import type { Environment } from '../../contracts/values.ts';
import { expandHome, homeOf, isExecutable, programFolders, versionFolders } from '../../platform/find-program.ts';

export interface Program {
  /** What the user knows it by. */
  path: string;
  command: string;
  /** Arguments that come before ours. */
  args: string[];
}

export interface Search {
  program?: Program;
  searched: string[];
}

export function locateCursor(env: Environment, configuredPath?: string, platform = process.platform): Search {
  if (configuredPath) {
    const path = resolve(expandHome(configuredPath, env));
    // Windows shims mangle arguments, so run what they would run.
    const isShim = platform === 'win32' && /\.(cmd|ps1)$/i.test(path);
    return { program: isShim ? windowsVersion(dirname(path)) : executable(path), searched: [path] };
  }
  return platform === 'win32' ? searchWindows(env) : searchUnix(env);
}

function searchUnix(env: Environment): Search {
  const folders = programFolders(env);
  const versions = join(homeOf(env), '.local', 'share', 'cursor-agent', 'versions');
  const program =
    firstIn([...folders, ...versionFolders(versions)], 'cursor-agent') ??
    folders.map((folder) => executable(join(folder, 'agent'))).find((found) => found && belongsToCursor(found.path));
  return { program, searched: [...folders, versions] };
}

function searchWindows(env: Environment): Search {
  const local = env.LOCALAPPDATA ?? join(homeOf(env), 'AppData', 'Local');
  const root = join(local, 'cursor-agent');
  const folders = [
    ...programFolders(env),
    join(local, 'Programs', 'cursor-agent'),
    join(env.ProgramFiles ?? 'C:\\Program Files', 'cursor-agent'),
  ];
  return { program: windowsVersion(root) ?? firstIn(folders, 'cursor-agent.exe'), searched: [root, ...folders] };
}

function windowsVersion(root: string): Program | undefined {
  const folder = [...versionFolders(join(root, 'versions')), root].find(
    (candidate) => existsSync(join(candidate, 'node.exe')) && existsSync(join(candidate, 'index.js')),
  );
  if (!folder) return undefined;
  const path = join(folder, 'index.js');
  return { path, command: join(folder, 'node.exe'), args: [path] };
}

function firstIn(folders: string[], name: string): Program | undefined {
  return folders.map((folder) => executable(join(folder, name))).find(Boolean);
}

function executable(path: string): Program | undefined {
  return isExecutable(path) ? { path, command: path, args: [] } : undefined;
}

/** Another vendor also installs a program called `agent`. */
function belongsToCursor(path: string): boolean {
  const target = realpathSync(path);
  return basename(target) === 'cursor-agent' || /[/\\]cursor-agent[/\\]/.test(target);
}
