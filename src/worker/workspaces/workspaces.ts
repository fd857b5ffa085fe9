import type { Environment } from '../../contracts/values.ts';
import type { Workspace } from '../../contracts/worker-jobs.ts';
import { KeyedMutex } from '../../platform/async.ts';
import { Worktree } from './worktree.ts';

/** Gives out each worktree to one user at a time. */
export class Workspaces {
  readonly #root: string;
  readonly #mutex = new KeyedMutex();

  constructor(root: string) {
    this.#root = root;
  }

  use<Value>(
    workspace: Workspace,
    env: Environment | undefined,
    work: (tree: Worktree) => Promise<Value>,
  ): Promise<Value> {
    return this.#mutex.run(workspace.id, () => work(new Worktree(this.#root, workspace, env)));
  }
}
