import { Flag } from 'lucide-react';
import { LIMITS } from '../../contracts/limits.ts';
import { profileModelString } from '../../contracts/profile-model.ts';
import { useApi } from '../data/api.ts';
import type { OptionProps } from '../new-task/options.tsx';
import { Picker } from '../ui/picker.tsx';

export function RaceOption({ draft, onChange }: OptionProps) {
  const race = draft.race ?? [];
  const profiles = useApi('GET /profiles', {}).data ?? [];
  const set = (next: string[]) =>
    onChange({ race: next.length > 0 ? next : undefined, profile: undefined, model: undefined });
  const items = profiles.map((profile) => {
    const checked = race.includes(profile.name);
    return {
      id: profile.name,
      label: profile.name,
      detail: profileModelString(profile),
      checked,
      disabled: !checked && race.length >= LIMITS.raceAttempts,
      onSelect: () => set(checked ? race.filter((name) => name !== profile.name) : [...race, profile.name]),
    };
  });
  const none = { id: '(none)', label: 'No race', onSelect: () => set([]) };
  const groups = [{ heading: 'An attempt with each', items }, ...(race.length > 0 ? [{ items: [none] }] : [])];
  return (
    <Picker multiple label="Race" icon={Flag} groups={groups}>
      {race.length === 0 ? 'No race' : race.length === 1 ? `${race[0]} against… (choose another)` : race.join(' vs ')}
    </Picker>
  );
}
