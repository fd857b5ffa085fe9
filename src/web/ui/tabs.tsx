import clsx from 'clsx';
import type { LucideIcon } from 'lucide-react';
import { Tabs as Radix } from 'radix-ui';
import type { ReactNode } from 'react';
import { Tooltip } from './tooltip.tsx';

interface TabsProps {
  label: string;
  value: string;
  /** Those with an icon go last: they sit at the far end, and show their label only while open. */
  tabs: { id: string; label: string; icon?: LucideIcon; accessory?: ReactNode }[];
  onChange: (id: string) => void;
  className?: string;
  /** The content of the open tab. */
  children: ReactNode;
}

function middleOf(element: HTMLElement): number {
  const { left, width } = element.getBoundingClientRect();
  return left + width / 2;
}

/** On a phone, the open tab may be beyond the edge of its row. In the middle, it shows that there are more. */
export function reveal(tab: HTMLElement | null): void {
  const row = tab?.parentElement;
  if (tab && row) row.scrollLeft += middleOf(tab) - middleOf(row);
}

export function Tabs({ label, value, tabs, onChange, className, children }: TabsProps) {
  return (
    <Radix.Root value={value} onValueChange={onChange} className={clsx('flex min-h-0 flex-1 flex-col', className)}>
      <Radix.List aria-label={label} className="flex shrink-0 sm:gap-1 overflow-x-auto border-b px-2">
        {tabs.map(({ id, label, icon: Icon, accessory }, index) => {
          const tab = (
            <Radix.Trigger
              key={id}
              value={id}
              ref={id === value ? reveal : undefined}
              className={clsx(
                'relative flex h-9 shrink-0 items-center gap-1.5 border-b-2 border-transparent px-2 pt-0.5 font-medium text-muted -outline-offset-4 hover:text-ink aria-selected:border-ink aria-selected:text-ink',
                Icon && !tabs[index - 1]?.icon && 'ml-auto',
              )}
            >
              {Icon && <Icon />}
              <span className={Icon && id !== value ? 'sr-only' : undefined}>{label}</span> {accessory}
            </Radix.Trigger>
          );
          return Icon ? (
            <Tooltip key={id} content={label}>
              {tab}
            </Tooltip>
          ) : (
            tab
          );
        })}
      </Radix.List>
      <Radix.Content value={value} tabIndex={-1} className="flex min-h-0 flex-1 flex-col outline-none">
        {children}
      </Radix.Content>
    </Radix.Root>
  );
}
