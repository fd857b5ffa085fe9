import clsx from 'clsx';
import { useState } from 'react';

export interface Bar {
  date: string;
  /** Absent where it is unknown. */
  value: number | undefined;
  label: string;
}

const dayName = (date = '') => new Date(`${date}T12:00`).toLocaleDateString('en', { month: 'short', day: 'numeric' });

interface DayChartProps {
  title: string;
  bars: Bar[];
  format: (value: number) => string;
}

/** A bar for each day. An unknown figure is a dashed outline, which nobody takes for zero. */
export function DayChart({ title, bars, format }: DayChartProps) {
  const [pointedAt, setPointedAt] = useState<string>();
  const most = Math.max(0, ...bars.map(({ value = 0 }) => value));
  const pointed = bars.find(({ date }) => date === pointedAt);
  return (
    <figure className="min-w-0 rounded-lg border bg-raised px-4 py-3 shadow-card">
      <figcaption className="flex items-baseline justify-between gap-2">
        <span className="shrink-0 font-medium">{title}</span>
        <span className="truncate text-xs text-muted tabular-nums">
          {pointed ? `${dayName(pointed.date)}: ${pointed.label}` : most > 0 && `highest ${format(most)}`}
        </span>
      </figcaption>
      <div
        className={clsx('mt-3 flex h-24 border-b border-line-strong', bars.length <= 60 && 'gap-0.5')}
        onPointerLeave={() => setPointedAt(undefined)}
      >
        {bars.map(({ date, value, label }) => (
          <div
            key={date}
            role="img"
            aria-label={`${dayName(date)}: ${label}`}
            onPointerEnter={() => setPointedAt(date)}
            className="flex min-w-0 flex-1 items-end justify-center hover:bg-hover"
          >
            <div
              className={clsx(
                'w-full max-w-10 rounded-t-xs',
                value === undefined ? 'h-full border border-b-0 border-dashed border-line-strong' : 'bg-accent-fill',
              )}
              style={value ? { height: `${Math.max(2, (100 * value) / most)}%` } : undefined}
            />
          </div>
        ))}
      </div>
      <div className="mt-1 flex justify-between text-xs text-muted">
        <span>{dayName(bars[0]?.date)}</span>
        {bars.some(({ value }) => value === undefined) && <span>dashed: unknown</span>}
        {bars.length > 1 && <span>{dayName(bars.at(-1)?.date)}</span>}
      </div>
    </figure>
  );
}
