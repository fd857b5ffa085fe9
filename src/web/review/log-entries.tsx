import clsx from 'clsx';
import { CircleCheck, CircleSlash, CircleX, FlaskConical } from 'lucide-react';
import type { ReactNode } from 'react';
import { useLogContext } from '../conversation/context.ts';
import type { EntryProps } from '../conversation/entries/renderers.tsx';

export function CheckStartEntry({ entry: { command, on } }: EntryProps<'check_started'>) {
  return (
    <p className="flex h-7 items-center gap-2">
      <FlaskConical className="text-muted" />
      <span className="shrink-0 font-medium">{on === 'merge' ? 'Check of the merged tree' : 'Check'}</span>{' '}
      <code title={command} className="truncate font-mono text-xs text-muted">
        {command}
      </code>
    </p>
  );
}

const OUTCOMES = {
  passed: { icon: CircleCheck, tone: 'text-success' },
  failed: { icon: CircleX, tone: 'text-danger' },
  stopped: { icon: CircleSlash, tone: 'text-muted' },
};

export function CheckEndEntry({ entry: { outcome, on } }: EntryProps<'check_ended'>) {
  const { icon: Icon, tone } = OUTCOMES[outcome];
  return (
    <p className={clsx('flex h-7 items-center gap-2', tone)}>
      <Icon /> The check {outcome}
      {on === 'merge' && ' on the merged tree'}
    </p>
  );
}

/** Sets an entry apart if a rewind took its run out of the conversation. */
export function MarkRewound({ runId, children }: { runId?: string; children: ReactNode }) {
  const rewound = useLogContext().conversation.runs.find(({ id }) => id === runId)?.rewound;
  return (
    <div
      data-rewound={rewound || undefined}
      className="border-dashed border-line-strong data-rewound:border-l-2 data-rewound:pl-3 data-rewound:text-muted data-rewound:grayscale"
    >
      {children}
    </div>
  );
}
