import clsx from 'clsx';
import { Popover as Radix } from 'radix-ui';
import type { ReactElement, ReactNode } from 'react';
import { floatingClass } from './menu.tsx';

interface PopoverProps extends Pick<Radix.PopoverProps, 'open' | 'onOpenChange'> {
  label: string;
  trigger: ReactElement;
  align?: 'start' | 'end';
  className?: string;
  children: ReactNode;
}

export function Popover({ label, trigger, align = 'start', className, children, ...state }: PopoverProps) {
  return (
    // Inside a dialog, only a modal popover can be scrolled.
    <Radix.Root modal {...state}>
      <Radix.Trigger asChild>{trigger}</Radix.Trigger>
      <Radix.Portal>
        <Radix.Content
          aria-label={label}
          align={align}
          sideOffset={4}
          collisionPadding={8}
          className={clsx(
            floatingClass,
            'flex max-h-(--radix-popper-available-height) max-w-[calc(100vw-1rem)] flex-col overflow-y-auto',
            className,
          )}
        >
          {children}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}
