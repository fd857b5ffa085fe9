import { isAbsolute } from 'node:path';
import {
  type ExecutorChange,
  type ExecutorInfo,
  ExecutorSettings,
  type NewExecutor,
} from '../../contracts/executors.ts';
import { notFound, refusal, wrongUsage } from '../../contracts/failure.ts';
import type { Executor } from '../../executors/executor.ts';
import { createExecutor } from '../../executors/kinds.ts';
import { withChange } from '../../platform/changes.ts';
import { newId } from '../../platform/ids.ts';
import { Service } from '../service.ts';

export const LOCAL = 'local';

/** Names one worker, whatever its version. */
export interface Place {
  executor: string;
  scope: string;
}

interface ExecutorRecord {
  name: string;
  id: string;
  settings: ExecutorSettings;
}

const BUILT_IN: ExecutorRecord[] = [
  { name: LOCAL, id: LOCAL, settings: { kind: 'local' } },
  { name: 'sandbox', id: 'sandbox', settings: { kind: 'sandbox' } },
];

/** With another of these, it would be another place, and what is there now could not be found. */
const ADDRESS = ['host', 'folder', 'engine', 'context', 'namespace'] as const;

/** Which executors there are, and their settings. */
export class Executors extends Service {
  readonly #records = this.store.collection<ExecutorRecord>('executor');
  readonly #made = new Map<string, Executor>();

  list(): ExecutorInfo[] {
    const names = new Set([...BUILT_IN, ...this.#records.list()].map(({ name }) => name));
    return [...names].map((name) => this.info(name));
  }

  info(typed: string): ExecutorInfo {
    const { name, settings } = this.#record(typed);
    return { name, ...settings, builtIn: BUILT_IN.some((record) => record.name === name) };
  }

  has(name: string): boolean {
    return this.#find(name) !== undefined;
  }

  get(typed: string): Executor {
    const { name, id, settings } = this.#record(typed);
    const executor =
      this.#made.get(name) ??
      createExecutor(settings, {
        name,
        id,
        home: this.services.home,
        environment: () => this.services.environments.own(),
        agentPaths: () => this.#agentPaths(),
      });
    this.#made.set(name, executor);
    return executor;
  }

  placeOf({ id, executor }: { id: string; executor: string }): Place {
    return { executor, scope: this.get(executor).scopeOf(id) };
  }

  add({ name: typed, ...settings }: NewExecutor): ExecutorInfo {
    const name = typed.toLowerCase();
    if (this.has(name)) {
      const suggestion = `Choose another name, or change it with \`signalbox executor set ${name}\`.`;
      throw refusal('EXECUTOR_EXISTS', `There is an executor named ${name} already.`, suggestion);
    }
    return this.#put({ name, id: newId(8), settings });
  }

  change(typed: string, change: ExecutorChange): ExecutorInfo {
    const record = this.#record(typed);
    const { name } = record;
    const before: Record<string, unknown> = record.settings;
    const { data: settings, error } = ExecutorSettings.safeParse(withChange(before, change));
    if (!settings) {
      const [issue] = error.issues;
      const message =
        issue?.code === 'unrecognized_keys'
          ? `${name} has no setting ${issue.keys.join(' or ')}, since its kind is ${record.settings.kind}.`
          : `${name} needs its ${issue?.path.join('.')}.`;
      throw wrongUsage('INVALID_REQUEST', message);
    }
    const moved = ADDRESS.find((key) => change[key] !== undefined && (change[key] ?? undefined) !== before[key]);
    if (moved) this.services.moving.refuseIfInUse(name, `its ${moved} can't be changed`);
    if (moved || change.sshConfig !== undefined) this.#close(name);
    const info = this.#put({ ...record, settings });
    this.services.scheduler.wake();
    return info;
  }

  /** For one that no task uses. */
  forget(name: string): void {
    this.#close(name);
    this.#made.delete(name);
    this.store.transaction(() => {
      this.#records.delete(name);
      this.store.events.changed('executor', name);
    });
  }

  #put(record: ExecutorRecord): ExecutorInfo {
    const { name, settings } = record;
    if (settings.kind === 'ssh' && settings.sshConfig && !isAbsolute(settings.sshConfig))
      throw wrongUsage('INVALID_PATH', `${settings.sshConfig} is not an absolute path.`);
    this.store.transaction(() => {
      this.#records.put(name, record);
      this.store.events.changed('executor', name);
    });
    if (!this.info(name).builtIn) this.#made.delete(name);
    return this.info(name);
  }

  #close(name: string): void {
    this.services.workers.unlink(name);
    void this.get(name)
      .close?.()
      .catch(() => {});
  }

  #find(name: string): ExecutorRecord | undefined {
    return this.#records.get(name) ?? BUILT_IN.find((record) => record.name === name);
  }

  #record(typed: string): ExecutorRecord {
    const record = this.#find(typed.toLowerCase());
    if (!record)
      throw notFound('EXECUTOR_NOT_FOUND', `There is no executor named ${typed}.`, 'See `signalbox executor list`.');
    return record;
  }

  #agentPaths(): string[] {
    const { providers } = this.services;
    return providers.factory.providers
      .map(({ name }) => providers.setup(name, {}))
      .flatMap(({ path, bundledPath, registered }) => [path ?? '', bundledPath ?? '', ...(registered?.command ?? [])])
      .filter(isAbsolute);
  }
}
