import { useApi } from '../data/api.ts';
import { Field, Select } from '../ui/fields.tsx';

interface Props {
  provider: string;
  value: string | undefined;
  onChange: (profile: string | undefined) => void;
}

/** A limit pauses a whole provider, so only the profiles of others are offered. */
export function HandOverField({ provider, value, onChange }: Props) {
  const others = (useApi('GET /profiles', {}).data ?? []).filter((profile) => profile.provider !== provider);
  const names = new Set([...others.map(({ name }) => name), ...(value ? [value] : [])]);
  return (
    <Field label="At a rate or usage limit">
      <Select
        value={value ?? ''}
        options={[
          { value: '', label: 'Wait for it to end' },
          ...[...names].map((name) => ({ value: name, label: `Hand over to ${name}, and warn` })),
        ]}
        onChange={(name) => onChange(name || undefined)}
      />
    </Field>
  );
}
