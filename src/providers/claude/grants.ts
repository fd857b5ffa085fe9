import { appendFileSync, mkdirSync, readFileSync } from 'node:fs';
import { isAbsolute, join, relative, resolve, sep } from 'node:path';

/** The calls that the user allowed for the whole conversation. Kept out of their own Claude settings. */
export class Grants {
  readonly #stateDir: string;
  readonly #cwd: string;
  readonly #file: string;

  constructor(stateDir: string, cwd: string) {
    this.#stateDir = stateDir;
    this.#cwd = cwd;
    this.#file = join(stateDir, 'allowed-always.jsonl');
  }

  has(name: string, input: Record<string, unknown>): boolean {
    try {
      return readFileSync(this.#file, 'utf8').split('\n').includes(this.#line(name, input));
    } catch {
      return false;
    }
  }

  add(name: string, input: Record<string, unknown>): void {
    mkdirSync(this.#stateDir, { recursive: true });
    appendFileSync(this.#file, `${this.#line(name, input)}\n`, { mode: 0o600 });
  }

  #line(name: string, input: Record<string, unknown>): string {
    return JSON.stringify([name, name.startsWith('mcp__') ? '' : this.#scope(input)]);
  }

  /** The same command, the same site, any file of the workspace, or the same file outside it. */
  #scope({ command, url, file_path, notebook_path, path }: Record<string, unknown>): string {
    if (typeof command === 'string') return command;
    if (typeof url === 'string') return URL.canParse(url) ? new URL(url).origin : url;
    const target = file_path ?? notebook_path ?? path;
    if (typeof target !== 'string') return '';
    const fromWorkspace = relative(this.#cwd, resolve(this.#cwd, target));
    // Files in .claude and .git can grant more than an edit.
    const special = isAbsolute(fromWorkspace) || /^(\.\.|~|\.claude|\.git)$/.test(fromWorkspace.split(sep)[0] ?? '');
    return special ? resolve(this.#cwd, target) : '';
  }
}
