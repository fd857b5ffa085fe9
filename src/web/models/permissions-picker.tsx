import { Shield } from 'lucide-react';
import type { Permissions } from '../../contracts/models.ts';
import { useApi } from '../data/api.ts';
import { Picker, type PickerLook } from '../ui/picker.tsx';
import { PERMISSIONS } from './options.ts';

/** What a task with this profile or model may do, unless it says otherwise. */
export function useInheritedPermissions({ profile, model }: { profile?: string; model?: string }): Permissions {
  const profiles = useApi('GET /profiles', {}).data;
  return (
    profiles?.find(({ name, isDefault }) => (profile ? name === profile : isDefault && !model))?.permissions ?? 'full'
  );
}

interface PermissionsPickerProps {
  value: Permissions;
  onChange: (value: Permissions) => void;
  look?: PickerLook;
}

export function PermissionsPicker({ value, onChange, look }: PermissionsPickerProps) {
  const items = PERMISSIONS.map((mode) => ({
    ...mode,
    id: mode.value,
    checked: mode.value === value,
    onSelect: () => onChange(mode.value),
  }));
  return (
    <Picker label="Permissions" icon={Shield} look={look} className="shrink-0" groups={[{ items }]}>
      {items.find((item) => item.checked)?.label}
    </Picker>
  );
}
