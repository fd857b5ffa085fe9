import { ListTree } from 'lucide-react';
import { lazy } from 'react';
import { Button } from '../ui/button.tsx';
import { openDialog } from '../ui/dialog.tsx';

const BreakdownDialog = lazy(() => import('./breakdown-dialog.tsx'));

/** With `taskId`, it shows a breakdown that has begun. */
export function openBreakdown(projectId: string, taskId?: string): void {
  openDialog(BreakdownDialog, { projectId, taskId });
}

export function BreakdownButton({ projectId }: { projectId: string }) {
  return (
    <Button variant="ghost" icon={ListTree} onClick={() => openBreakdown(projectId)}>
      Break down
    </Button>
  );
}
