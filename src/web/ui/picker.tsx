import clsx from 'clsx';
import { ChevronDown, type LucideIcon } from 'lucide-react';
import { type ComponentProps, type ReactNode, useState } from 'react';
import { controlClass, useFieldProps } from './fields.tsx';
import { Popover } from './popover.tsx';
import { type ListGroup, SearchList } from './search-list.tsx';

const LOOKS = {
  field: clsx(controlClass, 'h-8 pointer-coarse:h-9'),
  chip: 'h-7 rounded-md border px-2 text-xs hover:bg-hover pointer-coarse:h-9',
  plain: 'h-7 rounded-md px-2 text-xs text-muted hover:bg-hover hover:text-ink pointer-coarse:h-9',
  title: 'h-8 rounded-md px-2 font-semibold hover:bg-hover',
};

export type PickerLook = keyof typeof LOOKS;

interface PickerButtonProps extends ComponentProps<'button'> {
  /** What is being chosen. The children show the present choice. */
  label: string;
  icon?: LucideIcon;
  look?: PickerLook;
}

export function PickerButton({ label, icon: Icon, look = 'chip', className, children, ...props }: PickerButtonProps) {
  const field = useFieldProps();
  return (
    <button
      type="button"
      title={look === 'field' ? undefined : label}
      className={clsx('inline-flex max-w-full min-w-0 items-center gap-1.5 text-left', LOOKS[look], className)}
      {...field}
      {...props}
    >
      {Icon && <Icon className="text-muted" />}
      <span className="sr-only">{label}: </span>
      <span className="flex min-w-0 flex-1 items-center gap-1.5">
        {typeof children === 'string' ? <span className="truncate">{children}</span> : children}
      </span>
      <ChevronDown className={clsx('size-3 text-muted', look === 'plain' && 'max-sm:hidden')} />
    </button>
  );
}

interface PickerProps extends Pick<PickerButtonProps, 'label' | 'icon' | 'look' | 'className'> {
  groups: ListGroup[] | ((search: string) => ListGroup[]);
  /** The list stays open after a choice, for choosing several. */
  multiple?: boolean;
  empty?: string;
  onOpen?: () => void;
  /** For a list that the server searches. */
  onSearch?: (search: string) => void;
  children: ReactNode;
}

/** A button that shows a choice, and opens a searchable list to change it. */
export function Picker({ groups, multiple, empty, onOpen, onSearch, ...button }: PickerProps) {
  const [open, setOpen] = useState(false);
  const [search, setTyped] = useState('');
  function setSearch(text: string) {
    setTyped(text);
    onSearch?.(text);
  }
  return (
    <Popover
      label={button.label}
      open={open}
      onOpenChange={(next) => {
        setOpen(next);
        setSearch('');
        if (next) onOpen?.();
      }}
      trigger={<PickerButton {...button} />}
      className="w-96"
    >
      {open && (
        <SearchList
          label={button.label}
          search={search}
          onSearch={setSearch}
          groups={typeof groups === 'function' ? groups(search.trim()) : groups}
          empty={empty}
          onDone={() => (multiple ? setSearch('') : setOpen(false))}
        />
      )}
    </Popover>
  );
}
