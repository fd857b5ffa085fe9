import type { Profile } from '../contracts/profiles.ts';

export const BUILT_IN_PROFILES: readonly Omit<Profile, 'builtIn' | 'isDefault'>[] = [
  { name: 'balanced', description: 'Everyday work', provider: 'claude', model: 'sonnet' },
  { name: 'deep', description: 'Hard problems and plans', provider: 'claude', model: 'opus', thinking: 'high' },
  { name: 'quick', description: 'Small, clear changes', provider: 'claude', model: 'haiku' },
  { name: 'cursor-auto', description: 'Cursor picks the model', provider: 'cursor', model: 'auto' },
];
