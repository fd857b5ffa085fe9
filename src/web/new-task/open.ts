import { lazy } from 'react';
import { openDialog } from '../ui/dialog.tsx';

const NewTaskDialog = lazy(() => import('./new-task-dialog.tsx'));

export function openNewTask(projectId: string): void {
  openDialog(NewTaskDialog, { projectId });
}
