import { Braces, Download, ListFilter } from 'lucide-react';
import { api } from '../data/api.ts';
import { useCommand } from '../data/attempt.ts';
import { download } from '../lib/download.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { SearchInput } from '../ui/fields.tsx';
import { Menu, MenuItem } from '../ui/menu.tsx';
import { LOG_KINDS, type LogFilter } from './log-filter.ts';

interface LogToolbarProps {
  id: string;
  filter: LogFilter;
  onChange: (filter: LogFilter) => void;
}

export function LogToolbar({ id, filter, onChange }: LogToolbarProps) {
  const save = useCommand(() => download(api.open('GET /conversations/:id/log', { params: { id } }), `${id}.ndjson`));
  return (
    <div className="flex shrink-0 items-center gap-0.5 border-b px-3 py-1.5">
      <SearchInput
        label="Search the log"
        className="mr-auto w-56"
        value={filter.search}
        onChange={(event) => onChange({ ...filter, search: event.target.value })}
      />
      <Menu
        trigger={
          <Button variant="ghost" icon={ListFilter}>
            {filter.kind?.label ?? 'Everything'}
          </Button>
        }
      >
        {[undefined, ...LOG_KINDS].map((kind) => (
          <MenuItem
            key={kind?.label ?? ''}
            checked={kind === filter.kind}
            onSelect={() => onChange({ ...filter, kind })}
          >
            {kind?.label ?? 'Everything'}
          </MenuItem>
        ))}
      </Menu>
      <IconButton
        icon={Braces}
        label="Raw events"
        aria-pressed={filter.raw}
        onClick={() => onChange({ ...filter, raw: !filter.raw })}
      />
      <IconButton icon={Download} label="Download the log" busy={save.isPending} onClick={() => save.mutate()} />
    </div>
  );
}
