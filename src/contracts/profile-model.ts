import type { ModelDefinition } from './models.ts';
import type { Profile } from './profiles.ts';
import type { Capabilities } from './providers.ts';

export function profileModelString({ provider, model }: Pick<Profile, 'provider' | 'model'>): string {
  return model ? `${provider}:${model}` : provider;
}

export function profileThinks(
  profile: Pick<Profile, 'model' | 'thinking'>,
  capabilities: Pick<Capabilities, 'thinking'>,
  models: readonly ModelDefinition[] = [],
): boolean {
  if (capabilities.thinking === 'level') return profile.thinking !== undefined && profile.thinking !== 'off';
  return models.find((model) => model.id === profile.model)?.thinking ?? /thinking/.test(profile.model ?? '');
}
