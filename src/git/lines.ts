import type { Git } from './git.ts';

const FILE_BYTES = 64 * 1024 * 1024;

/** A text file's lines in a commit. Nothing, if it is not there or is binary. */
export async function committedLines(git: Git, commit: string, path: string): Promise<string[] | undefined> {
  const { code, stdout, truncated } = await git.exec(['cat-file', 'blob', `${commit}:${path}`], {
    maxBytes: FILE_BYTES,
  });
  if ((code !== 0 && !truncated) || stdout.subarray(0, 8000).includes(0)) return undefined;
  const lines = new TextDecoder().decode(stdout).split(/\r?\n/);
  return lines.at(-1) === '' ? lines.slice(0, -1) : lines;
}

/** Gives the number that a line of `from` has in `to`, or nothing if it changed. */
export type LineMap = (line: number) => number | undefined;

export async function followLines(git: Git, from: string, to: string, path: string): Promise<LineMap> {
  if (from === to) return (line) => line;
  const patch = await git.ask(['--literal-pathspecs', 'diff-tree', '-r', '-p', '-U0', '--text', from, to, '--', path]);
  if (patch === undefined) return () => undefined;
  const hunks = [...patch.matchAll(/(?:^|\n)@@ -(\d+)(?:,(\d+))? \+\d+(?:,(\d+))? @@/g)].map(
    ([, start, removed = 1, added = 1]) => ({ start: Number(start), removed: Number(removed), added: Number(added) }),
  );
  return (line) => {
    let shift = 0;
    for (const { start, removed, added } of hunks) {
      // A hunk that only adds comes after its `start`.
      if (removed === 0 ? line <= start : line < start) break;
      if (line < start + removed) return undefined;
      shift += added - removed;
    }
    return line + shift;
  };
}
