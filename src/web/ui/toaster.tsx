import type { CSSProperties } from 'react';
import { Toaster as Sonner } from 'sonner';

export function Toaster() {
  return (
    <Sonner
      position="bottom-left"
      offset={{ left: 208, bottom: 20 }}
      // As wide as a column of cards, so that it does not cover the composer beside it.
      style={{ '--width': '312px' } as CSSProperties}
      toastOptions={{
        unstyled: true,
        classNames: {
          toast:
            'pointer-events-auto flex w-full items-start gap-2.5 rounded-lg border bg-raised px-3 py-2.5 font-sans text-sm shadow-float',
          icon: 'mt-0.5 shrink-0 *:size-4 in-data-[type=error]:text-danger in-data-[type=success]:text-success',
          content: 'min-w-0 flex-1 wrap-anywhere',
          title: 'line-clamp-6 font-medium',
          description: 'text-muted',
          actionButton: 'shrink-0 font-medium text-accent',
        },
      }}
    />
  );
}
