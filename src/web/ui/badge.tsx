import clsx from 'clsx';
import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';

export type Tone = 'neutral' | 'accent' | 'success' | 'warning' | 'danger';

export const toneText: Record<Tone, string> = {
  neutral: 'text-muted',
  accent: 'text-accent',
  success: 'text-success',
  warning: 'text-warning',
  danger: 'text-danger',
};

const FILLS: Record<Tone, string> = {
  neutral: 'ring-1 ring-line ring-inset',
  accent: 'bg-accent/10',
  success: 'bg-success/10',
  warning: 'bg-warning-fill/15',
  danger: 'bg-danger/10',
};

interface BadgeProps {
  tone?: Tone;
  icon?: LucideIcon;
  title?: string;
  children: ReactNode;
}

export function Badge({ tone = 'neutral', icon: Icon, title, children }: BadgeProps) {
  return (
    <span
      title={title}
      className={clsx(
        'inline-flex h-5 max-w-full shrink-0 items-center gap-1 rounded px-1.5 text-[11px] font-medium',
        toneText[tone],
        FILLS[tone],
      )}
    >
      {Icon && <Icon className="size-3" />}
      <span className="truncate">{children}</span>
    </span>
  );
}

export function DiffSize({ additions, deletions }: { additions: number; deletions: number }) {
  return (
    <span className="shrink-0 text-xs whitespace-nowrap tabular-nums">
      <span className="text-success">+{additions.toLocaleString('en')}</span>{' '}
      <span className="text-danger">−{deletions.toLocaleString('en')}</span>
    </span>
  );
}
