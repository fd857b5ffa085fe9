import { ListTree } from 'lucide-react';
import { lazy } from 'react';
import { Button } from '../ui/button.tsx';
import { openDialog } from '../ui/dialog.tsx';

const BreakDownDialog = lazy(() => import('./break-down-dialog.tsx'));

/** With `taskId`, it shows a break-down that has begun. */
export function openBreakDown(projectId: string, taskId?: string): void {
  openDialog(BreakDownDialog, { projectId, taskId });
}

export function BreakDownButton({ projectId }: { projectId: string }) {
  return (
    <Button variant="ghost" icon={ListTree} onClick={() => openBreakDown(projectId)}>
      Break down
    </Button>
  );
}
