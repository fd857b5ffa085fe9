import clsx from 'clsx';
import { Tabs as Radix } from 'radix-ui';
import type { ReactNode } from 'react';

interface TabsProps {
  label: string;
  value: string;
  tabs: { id: string; label: string; accessory?: ReactNode }[];
  onChange: (id: string) => void;
  className?: string;
  /** The content of the open tab. */
  children: ReactNode;
}

/** On a phone, the open tab may be beyond the edge of its row. */
export function reveal(tab: HTMLElement | null): void {
  const row = tab?.parentElement;
  if (tab && row) row.scrollLeft += Math.max(0, tab.getBoundingClientRect().right - row.getBoundingClientRect().right);
}

export function Tabs({ label, value, tabs, onChange, className, children }: TabsProps) {
  return (
    <Radix.Root value={value} onValueChange={onChange} className={clsx('flex min-h-0 flex-1 flex-col', className)}>
      <Radix.List aria-label={label} className="flex shrink-0 gap-1 overflow-x-auto border-b px-2">
        {tabs.map(({ id, label, accessory }) => (
          <Radix.Trigger
            key={id}
            value={id}
            ref={id === value ? reveal : undefined}
            className="flex h-9 shrink-0 items-center gap-1.5 border-b-2 border-transparent px-2 pt-0.5 font-medium text-muted -outline-offset-4 hover:text-ink aria-selected:border-ink aria-selected:text-ink"
          >
            {label} {accessory}
          </Radix.Trigger>
        ))}
      </Radix.List>
      <Radix.Content value={value} tabIndex={-1} className="flex min-h-0 flex-1 flex-col outline-none">
        {children}
      </Radix.Content>
    </Radix.Root>
  );
}
