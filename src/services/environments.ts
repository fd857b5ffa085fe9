import { delimiter } from 'node:path';
import type { Environment } from '../contracts/values.ts';
import { forJobs, loginShellPath } from '../platform/environment.ts';
import { withPathFolders } from '../platform/find-program.ts';

/** The environment that each project's jobs are given. It is kept in memory only. */
export class Environments {
  readonly #latest = new Map<string, Environment>();
  #own: Promise<Environment> | undefined;

  remember(projectId: string, env: Environment | undefined): void {
    if (env) this.#latest.set(projectId, forJobs(env));
  }

  /** What a caller last sent for the project, if one has. */
  sent(projectId: string): Environment | undefined {
    return this.#latest.get(projectId);
  }

  async of(projectId: string): Promise<Environment> {
    return this.sent(projectId) ?? this.own();
  }

  /** The server's own, with the login shell's PATH added. */
  own(): Promise<Environment> {
    const env = forJobs(process.env);
    this.#own ??= loginShellPath(env).then((path) => withPathFolders(env, ...(path?.split(delimiter) ?? [])));
    return this.#own;
  }
}
