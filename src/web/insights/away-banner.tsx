import { Sunrise, X } from 'lucide-react';
import { lazy } from 'react';
import { useApi } from '../data/api.ts';
import { useStore } from '../lib/store.ts';
import { useStored } from '../lib/stored.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { openDialog } from '../ui/dialog.tsx';
import { awaySince } from './absence.ts';

const AwayDialog = lazy(() => import('./away-dialog.tsx'));

export function AwayBanner({ projectId }: { projectId: string }) {
  const since = useStore(awaySince);
  const [dismissed, dismiss] = useStored(`away.dismissed.${projectId}`, 0);
  const wanted = since > dismissed;
  const query = { projectId, since: new Date(since).toISOString() };
  // Read once: what happens from here on, the user sees.
  const summary = useApi(
    'GET /insights/away',
    { query },
    { enabled: wanted, staleTime: Number.POSITIVE_INFINITY },
  ).data;
  if (!wanted || !summary) return null;
  const { landed, needsYou, failed } = summary;
  const parts = [
    landed.length > 0 && `${landed.length} landed`,
    needsYou.length > 0 && `${needsYou.length} ${needsYou.length === 1 ? 'needs' : 'need'} you`,
    failed.length > 0 && `${failed.length} failed`,
  ].filter(Boolean);
  if (parts.length === 0) return null;
  return (
    <aside
      aria-label="While you were away"
      className="flex shrink-0 items-center gap-2 border-b bg-accent/5 py-1.5 pr-3 pl-4"
    >
      <Sunrise className="text-accent" />
      <p className="flex-1">While you were away: {parts.join(', ')}.</p>
      <Button onClick={() => openDialog(AwayDialog, { summary })}>Show</Button>
      <IconButton icon={X} label="Dismiss the summary" onClick={() => dismiss(since)} />
    </aside>
  );
}
