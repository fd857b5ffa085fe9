import { Inbox, ListFilter, Tag, Trash2, X } from 'lucide-react';
import { useApi } from '../data/api.ts';
import { providerIcon, useProviders } from '../models/providers.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { Menu, MenuItem, MenuLabel } from '../ui/menu.tsx';
import type { BoardFilter } from './column-query.ts';

interface FilterProps {
  filter: BoardFilter;
  onChange: (filter: BoardFilter) => void;
}

function FilterItems({ projectId, filter, onChange }: FilterProps & { projectId: string }) {
  const labels = useApi('GET /projects/:id/labels', { params: { id: projectId } }, { staleTime: 0 }).data ?? [];
  const providers = useProviders().filter(
    ({ name, status }) => status?.installed !== false || name === filter.provider,
  );
  const toggle = <Key extends keyof BoardFilter>(key: Key, value: BoardFilter[Key]) => ({
    checked: filter[key] === value,
    onSelect: () => onChange({ ...filter, [key]: filter[key] === value ? undefined : value }),
  });
  return (
    <>
      <MenuItem icon={Inbox} {...toggle('needsYou', true)}>
        Needs you
      </MenuItem>
      <MenuItem icon={Trash2} {...toggle('deleted', true)}>
        Deleted
      </MenuItem>
      <MenuLabel>Provider</MenuLabel>
      {providers.map((provider) => (
        <MenuItem key={provider.name} icon={providerIcon(provider)} {...toggle('provider', provider.name)}>
          {provider.label}
        </MenuItem>
      ))}
      {labels.length > 0 && <MenuLabel>Label</MenuLabel>}
      {labels.map((label) => (
        <MenuItem key={label} icon={Tag} {...toggle('label', label)}>
          {label}
        </MenuItem>
      ))}
    </>
  );
}

export function FilterMenu(props: FilterProps & { projectId: string }) {
  return (
    <Menu trigger={<IconButton icon={ListFilter} label="Filter" />}>
      <FilterItems {...props} />
    </Menu>
  );
}

export function ActiveFilters({ filter, onChange }: FilterProps) {
  const active = Object.entries({
    needsYou: filter.needsYou && 'Needs you',
    deleted: filter.deleted && 'Deleted',
    provider: filter.provider && `Provider: ${filter.provider}`,
    label: filter.label && `Label: ${filter.label}`,
  }).filter(([, label]) => label);
  if (active.length === 0) return null;
  return (
    <div className="flex flex-wrap gap-1.5 border-b px-2 py-1.5">
      {active.map(([key, label]) => (
        <Button
          key={key}
          aria-label={`Remove the filter ${label}`}
          onClick={() => onChange({ ...filter, [key]: undefined })}
        >
          {label} <X className="text-muted" />
        </Button>
      ))}
    </div>
  );
}
