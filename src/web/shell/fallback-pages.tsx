import { Link } from '@tanstack/react-router';
import { Compass, KeyRound } from 'lucide-react';
import { buttonClass } from '../ui/button.tsx';
import { CopyCommand } from '../ui/code.tsx';
import { Page } from '../ui/page.tsx';
import { EmptyState, ErrorState } from '../ui/states.tsx';

export function SignedOutPage({ linkUsed }: { linkUsed: boolean }) {
  return (
    <main className="flex h-dvh">
      <EmptyState
        icon={KeyRound}
        title={linkUsed ? 'This link has been used, or has expired' : 'Open Signalbox from your terminal'}
        description="Run this in a repository. It opens that repository’s board, signed in."
      >
        <CopyCommand command="signalbox" />
      </EmptyState>
    </main>
  );
}

export function NotFoundPage() {
  return (
    <Page title="Not found">
      <EmptyState icon={Compass} title="There is nothing at this address">
        <Link to="/" className={buttonClass()}>
          Go to the board
        </Link>
      </EmptyState>
    </Page>
  );
}

/** A reload also fetches the new files, if the server was upgraded under this page. */
export function CrashPage({ error }: { error: unknown }) {
  return <ErrorState error={error} onRetry={() => location.reload()} />;
}
