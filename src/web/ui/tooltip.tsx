import { Tooltip as Radix } from 'radix-ui';
import type { ReactElement, ReactNode } from 'react';
import { Keys } from './keys.tsx';

export const TooltipProvider = Radix.Provider;

export function Tooltip({ content, keys, children }: { content: ReactNode; keys?: string; children: ReactElement }) {
  return (
    <Radix.Root disableHoverableContent>
      {/* A tooltip that opened on focus would take the Escape that is meant for a dialog. */}
      <Radix.Trigger asChild onFocus={(event) => event.preventDefault()}>
        {children}
      </Radix.Trigger>
      <Radix.Portal>
        <Radix.Content
          sideOffset={6}
          collisionPadding={8}
          className="z-50 flex max-w-80 items-center gap-2 rounded-md border bg-raised px-2 py-1 text-xs shadow-float"
        >
          {content}
          {keys && <Keys keys={keys} />}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}
