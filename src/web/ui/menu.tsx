import clsx from 'clsx';
import { Check, type LucideIcon } from 'lucide-react';
import { DropdownMenu } from 'radix-ui';
import type { ReactElement, ReactNode } from 'react';
import { Keys } from './keys.tsx';

export const floatingClass = 'z-50 animate-appear rounded-lg border bg-raised shadow-float outline-none';

const ITEM =
  'flex h-8 cursor-default items-center gap-2.5 rounded-md px-2 outline-none select-none data-disabled:opacity-50 data-highlighted:bg-hover pointer-coarse:h-10';

interface MenuProps {
  trigger: ReactElement;
  align?: 'start' | 'end';
  children: ReactNode;
}

export function Menu({ trigger, align = 'end', children }: MenuProps) {
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger asChild>{trigger}</DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content
          align={align}
          sideOffset={4}
          collisionPadding={8}
          onCloseAutoFocus={(event) => {
            // An item may have opened a dialog, which now has the focus.
            if (document.activeElement !== document.body) event.preventDefault();
          }}
          className={clsx(
            floatingClass,
            'max-h-(--radix-popper-available-height) max-w-80 min-w-48 overflow-y-auto p-1',
          )}
        >
          {children}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}

interface MenuItemProps {
  icon?: LucideIcon;
  keys?: string;
  danger?: boolean;
  disabled?: boolean;
  /** Makes the item a checkbox. */
  checked?: boolean;
  onSelect: () => void;
  children: ReactNode;
}

export function MenuItem({ icon: Icon, keys, danger, checked, children, ...props }: MenuItemProps) {
  const content = (
    <>
      {Icon && <Icon className={danger ? undefined : 'text-muted'} />}
      <span className="flex-1 truncate">{children}</span>
      {keys && <Keys keys={keys} />}
      {checked && <Check />}
    </>
  );
  return checked === undefined ? (
    <DropdownMenu.Item className={clsx(ITEM, danger && 'text-danger')} {...props}>
      {content}
    </DropdownMenu.Item>
  ) : (
    <DropdownMenu.CheckboxItem checked={checked} className={ITEM} {...props}>
      {content}
    </DropdownMenu.CheckboxItem>
  );
}

export function MenuLabel({ children }: { children: ReactNode }) {
  return <DropdownMenu.Label className="px-2 pt-1.5 pb-1 text-xs text-muted">{children}</DropdownMenu.Label>;
}

export function MenuSeparator() {
  return <DropdownMenu.Separator className="-mx-1 my-1 h-px bg-line" />;
}
