import type { Git } from './git.ts';

/** If the user signs commits, makes those after `keep` again, signed, with the same trees, authors and messages. */
export async function signCommits(git: Git, tip: string, keep: string[]): Promise<string> {
  if ((await git.ask(['config', '--type=bool', 'commit.gpgSign'])) !== 'true') return tip;
  const listed = await git.run(['rev-list', '--reverse', '--topo-order', tip, ...keep.map((id) => `^${id}`), '--']);
  const remade = new Map<string, string>();
  for (const id of listed.split('\n').filter(Boolean)) {
    const shown = await git.run(['log', '-1', '--date=raw', '--format=%T%x00%P%x00%an%x00%ae%x00%ad%x00%B', id, '--']);
    const [tree = '', parents = '', name = '', email = '', date = '', message = ''] = shown.split('\0');
    const parentArgs = parents.split(' ').flatMap((parent) => (parent ? ['-p', remade.get(parent) ?? parent] : []));
    const env = { GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email, GIT_AUTHOR_DATE: date };
    remade.set(id, await git.run(['commit-tree', '-S', ...parentArgs, tree], { input: message, env }));
  }
  return remade.get(tip) ?? tip;
}
