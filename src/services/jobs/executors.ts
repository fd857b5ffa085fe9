import type { ExecutorInfo } from '../../contracts/executors.ts';
import { notFound } from '../../contracts/failure.ts';
import type { Executor } from '../../executors/executor.ts';
import { localExecutor } from '../../executors/local.ts';
import { Service } from '../service.ts';

export const LOCAL = 'local';

/** Names one worker, whatever its version. */
export interface Place {
  executor: string;
  scope: string;
}

export class Executors extends Service {
  readonly #executors = [localExecutor(this.services.home)];

  list(): ExecutorInfo[] {
    return this.#executors.map(({ name, kind }) => ({ name, kind }));
  }

  get(name: string): Executor {
    const executor = this.#executors.find((entry) => entry.name === name);
    if (!executor)
      throw notFound('EXECUTOR_NOT_FOUND', `There is no executor named ${name}.`, 'See `signalbox executor list`.');
    return executor;
  }

  placeOf({ id, executor }: { id: string; executor: string }): Place {
    return { executor, scope: this.get(executor).scopeOf(id) };
  }
}
