import type { AwaySummary } from '../../contracts/insights.ts';
import { formatTime } from '../lib/format.ts';
import { Dialog, type DialogControl } from '../ui/dialog.tsx';
import { AwayList, describeWork } from './away-list.tsx';

export default function AwayDialog({ summary, onClose }: { summary: AwaySummary } & DialogControl) {
  const description = `Since ${formatTime(summary.since)}: ${describeWork(summary)}`;
  return (
    <Dialog title="While you were away" description={description} onClose={onClose}>
      <AwayList summary={summary} onOpen={onClose} />
    </Dialog>
  );
}
