import { Link } from '@tanstack/react-router';
import { Info, RotateCw } from 'lucide-react';
import stripAnsi from 'strip-ansi';
import type { ErrorInfo } from '../../../contracts/errors.ts';
import { withoutCommand } from '../../auto/words.ts';
import { useCommand } from '../../data/attempt.ts';
import { errorHeadline } from '../../lib/error-headline.ts';
import { formatTime } from '../../lib/format.ts';
import { useProvider } from '../../models/providers.ts';
import { probeAgain } from '../../setup/provider-status.tsx';
import { Button, buttonClass } from '../../ui/button.tsx';
import { CodeBlock, WithCode } from '../../ui/code.tsx';
import { Callout } from '../../ui/states.tsx';
import { useLogContext } from '../context.ts';
import type { EntryProps } from './renderers.tsx';

const FIXED_IN_SETTINGS = /_(NOT_INSTALLED|NOT_AUTHENTICATED|DISABLED)$/;

/** `current` errors still hold, and so offer their next steps. */
export function ErrorCallout({ error, current }: { error: ErrorInfo; current: boolean }) {
  const { controls, conversation } = useLogContext();
  const provider = useProvider(error.provider);
  const needsSetup = provider && FIXED_IN_SETTINGS.test(error.code);
  const retry = useCommand(() => {
    // The user has probably just fixed it, and pickers should stop saying otherwise.
    if (needsSetup) probeAgain(provider.name).catch(() => undefined);
    return controls.retry();
  });
  const headline = errorHeadline(error);
  const hasButton = error.suggestion?.includes(': `signalbox task resolve ');
  const suggestion = hasButton ? withoutCommand(error.suggestion ?? '') : error.suggestion;
  const namesMoreFiles = error.files?.some((file) => !error.message.includes(file));
  // A failed merge is no run to retry. Its next steps are at the top of the task's page.
  const actions = current && conversation.status !== 'review' && conversation.status !== 'done' && (
    <>
      <Button icon={RotateCw} busy={retry.isPending} onClick={() => retry.mutate()}>
        Retry
      </Button>
      {needsSetup && (
        <Link to="/settings/{-$tab}" params={{ tab: `provider-${provider.name}` }} className={buttonClass('ghost')}>
          {provider.label} settings
        </Link>
      )}
    </>
  );
  return (
    <div className="py-1.5">
      <Callout tone="danger" title={headline ?? error.message} actions={actions}>
        {suggestion && <WithCode text={suggestion} />}
        {headline && <p className="mt-1 text-xs text-muted">{error.message}</p>}
        {error.files && namesMoreFiles && <CodeBlock text={error.files.join('\n')} />}
        {error.output && <CodeBlock text={stripAnsi(error.output).trimEnd()} />}
        {error.resetsAt && <p>The limit ends {formatTime(error.resetsAt)}.</p>}
      </Callout>
    </div>
  );
}

export function ErrorEntry({ entry }: EntryProps<'error'>) {
  return <ErrorCallout error={entry.error} current={useLogContext().currentErrorSeq === entry.seq} />;
}

export function WarningEntry({ entry }: EntryProps<'warning'>) {
  return (
    <div className="py-1.5">
      <Callout tone="warning">
        <WithCode text={entry.message} />
      </Callout>
    </div>
  );
}

export function NoticeEntry({ entry }: EntryProps<'notice'>) {
  return (
    <div className="flex gap-2 py-1 text-muted wrap-anywhere">
      <Info className="mt-[3px]" />
      <p>
        <WithCode text={entry.message} />
      </p>
    </div>
  );
}
