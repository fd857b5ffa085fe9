import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../contracts/failure.ts';
import type { Git } from './git.ts';

export function hasSubmodules(git: Git): boolean {
  return existsSync(join(git.cwd, '.gitmodules'));
}

/**
 * Checks out each submodule at its pinned commit, and returns what went wrong. The user's own copy under
 * `sourceGitDir` is preferred: it needs no network, and has commits that were never pushed.
 */
export async function checkOutSubmodules(git: Git, sourceGitDir: string): Promise<string[]> {
  if (!hasSubmodules(git)) return [];
  const entries = await git.ask(['config', '-z', '--file', '.gitmodules', '--get-regexp', '^submodule\\..*\\.path$']);
  const problems: string[] = [];
  for (const entry of (entries ?? '').split('\0')) {
    const [, name, path] = /^submodule\.(.*)\.path\n(.*)$/s.exec(entry) ?? [];
    if (!name || !path || !existsSync(join(git.cwd, path))) continue;
    const source = join(sourceGitDir, 'modules', name);
    try {
      await checkOutOne(git, { name, path, source });
      if (existsSync(join(git.cwd, path, '.git'))) {
        problems.push(...(await checkOutSubmodules(git.at(join(git.cwd, path)), source)));
      }
    } catch (error) {
      problems.push(`The submodule ${path} could not be checked out. ${messageOf(error)}`);
    }
  }
  return problems;
}

async function checkOutOne(git: Git, { name, path, source }: { name: string; path: string; source: string }) {
  const update = ['--literal-pathspecs', 'submodule', 'update', '--checkout', '--quiet'];
  if (existsSync(join(source, 'objects')) && !name.split(/[/\\]/).includes('..')) {
    const settings = ['protocol.file.allow=always', `submodule.${name}.url=${source}`, `submodule.${name}.active=true`];
    const done = await git.ask([...settings.flatMap((setting) => ['-c', setting]), ...update, '--', path]);
    const origin = await git.ask(['config', '--file', join(source, 'config'), 'remote.origin.url']);
    if (origin && existsSync(join(git.cwd, path, '.git'))) {
      await git.at(join(git.cwd, path)).run(['config', '--', 'remote.origin.url', origin]);
    }
    if (done !== undefined) return;
  }
  await git.run([...update, '--init', '--', path]);
}

/** The folders, at any depth, that are repositories of their own: submodules, and clones made inside. */
export async function nestedRepositories(git: Git, env = {}): Promise<string[]> {
  const paths = (await git.list(['ls-files', '--stage', '-z'], { env }))
    .filter((entry) => entry.startsWith('160000'))
    .map((entry) => entry.slice(entry.indexOf('\t') + 1))
    .filter((path) => existsSync(join(git.cwd, path, '.git')));
  const nested = paths.map(async (path) => {
    const inner = await nestedRepositories(git.at(join(git.cwd, path)));
    return [path, ...inner.map((innerPath) => `${path}/${innerPath}`)];
  });
  return (await Promise.all(nested)).flat();
}

/** Repositories that a change adds as a bare pointer, with no `.gitmodules` entry to say where their files are. */
export async function strayRepositories(git: Git, from: string, to: string): Promise<string[]> {
  const fields = await git.list(['diff-tree', '-r', '-z', '--no-renames', '--ignore-submodules=none', from, to]);
  const added = fields.filter((_, index) => index % 2 === 1 && /^:(?!160000)\d+ 160000 /.test(fields[index - 1] ?? ''));
  if (added.length === 0) return [];
  const entries = await git.ask([
    'config',
    '-z',
    '--blob',
    `${to}:.gitmodules`,
    '--get-regexp',
    '^submodule\\..*\\.path$',
  ]);
  const declared = new Set((entries ?? '').split('\0').map((entry) => entry.slice(entry.indexOf('\n') + 1)));
  return added.filter((path) => !declared.has(path));
}

/** Changes with any commit, branch, stash or edit made in a nested repository. */
export async function repositoryState(git: Git): Promise<string> {
  const parts = await Promise.all([
    git.ask(['rev-parse', 'HEAD']),
    git.ask(['for-each-ref', 'refs/heads', 'refs/stash']),
    git.ask(['status', '--porcelain', '-unormal']),
  ]);
  return parts.join('\n');
}

/** Reads how submodules are tied to their git folders, and returns a function that ties them again after a move. */
export async function submoduleLinks(git: Git): Promise<(worktree: string) => Promise<void>> {
  const paths = hasSubmodules(git) ? await nestedRepositories(git) : [];
  const gitDirs = await Promise.all(
    paths.map((path) => git.at(join(git.cwd, path)).run(['rev-parse', '--absolute-git-dir'])),
  );
  return async (worktree) => {
    for (const [index, path] of paths.entries()) {
      const gitDir = gitDirs[index];
      if (!gitDir || gitDir.startsWith(`${git.cwd}/`)) continue;
      writeFileSync(join(worktree, path, '.git'), `gitdir: ${gitDir}\n`);
      await git.at(worktree).run(['config', '--file', join(gitDir, 'config'), 'core.worktree', join(worktree, path)]);
    }
  };
}
