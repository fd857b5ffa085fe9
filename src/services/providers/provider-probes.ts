import { messageOf, toErrorInfo } from '../../contracts/failure.ts';
import type { ModelDefinition } from '../../contracts/models.ts';
import type { InstallationStatus, ModelList, ProviderStatus } from '../../contracts/providers.ts';
import type { Environment } from '../../contracts/values.ts';
import type { CallValue } from '../../contracts/worker-protocol.ts';
import { LOCAL } from '../executors/executors.ts';
import { Service } from '../service.ts';

const STATUS_FRESH_MS = 10 * 60_000;

type Probe = 'provider.status' | 'provider.models' | 'provider.login';

/** Asks the agents on this machine about themselves. The answers are hints: none of them blocks a launch. */
export class ProviderProbes extends Service {
  readonly #models = this.store.collection<{ models: ModelDefinition[] }>('models');
  readonly #statuses = new Map<string, ProviderStatus>();
  readonly #underWay = new Map<string, Promise<unknown>>();

  lastStatus(provider: string): ProviderStatus | undefined {
    return this.#statuses.get(provider);
  }

  forgetStatus(provider: string): void {
    this.#statuses.delete(provider);
  }

  /** A run knows better than an earlier probe whether the agent is there and signed in. */
  heardFromRun(provider: string, worked: boolean): void {
    const last = this.#statuses.get(provider);
    const seemedToWork = last?.installed && last.auth !== 'signed-out';
    if (!last || seemedToWork === worked) return;
    this.#statuses.delete(provider);
    this.store.events.changed('provider', provider);
  }

  /** A recent good answer stands. Anything else may have been fixed since, and is asked again. */
  async status(
    typed: string,
    { refresh, env }: { refresh?: boolean; env?: Environment } = {},
  ): Promise<ProviderStatus> {
    const { name } = this.services.providers.factory.get(typed);
    const last = this.#statuses.get(name);
    if (!refresh && last?.auth === 'signed-in' && Date.now() - Date.parse(last.checkedAt) < STATUS_FRESH_MS)
      return last;
    const found = await this.#ask('provider.status', name, env).catch(
      (error: unknown): InstallationStatus => ({
        installed: last?.installed ?? false,
        auth: 'unknown',
        problem: `Could not verify: ${messageOf(error)}`,
      }),
    );
    const status = { ...found, provider: name, checkedAt: new Date().toISOString() };
    this.#statuses.set(name, status);
    if (JSON.stringify({ ...last, checkedAt: '' }) !== JSON.stringify({ ...status, checkedAt: '' }))
      this.store.events.changed('provider', name);
    return status;
  }

  knownModels(typed: string): ModelList {
    const { name, builtInModels } = this.services.providers.factory.get(typed);
    const known = this.#models.get(name);
    return this.#list(name, known ? 'last-known' : 'built-in', known?.models ?? builtInModels);
  }

  async liveModels(typed: string, env?: Environment): Promise<ModelList> {
    const { name } = this.services.providers.factory.get(typed);
    try {
      const models = await this.#ask('provider.models', name, env);
      if (models.length > 0 && JSON.stringify(models) !== JSON.stringify(this.#models.get(name)?.models)) {
        this.#models.put(name, { models });
        this.store.events.changed('provider', name);
      }
      return this.#list(name, 'live', models);
    } catch (error) {
      return { ...this.knownModels(name), error: toErrorInfo(error) };
    }
  }

  login(provider: string): Promise<{ url: string }> {
    return this.#ask('provider.login', provider);
  }

  #list(provider: string, source: ModelList['source'], models: readonly ModelDefinition[]): ModelList {
    const added = this.services.providers
      .config(provider)
      .extraModels.filter((id) => !models.some((model) => model.id === id))
      .map((id) => ({ id, name: id, description: 'Added in the settings' }));
    return { provider, source, models: [...models, ...added] };
  }

  /** The same question, asked twice at once, starts the agent once. */
  async #ask<Name extends Probe>(probe: Name, provider: string, env?: Environment): Promise<CallValue<Name>> {
    const { providers, environments, workers, executors } = this.services;
    const setup = providers.setup(provider, env ? environments.given(env) : await environments.own());
    const key = JSON.stringify([probe, setup]);
    const answer =
      this.#underWay.get(key) ??
      workers
        .call<Probe>(executors.placeOf({ id: 'probe', executor: LOCAL }), probe, setup)
        .finally(() => this.#underWay.delete(key));
    this.#underWay.set(key, answer);
    return answer as Promise<CallValue<Name>>;
  }
}
