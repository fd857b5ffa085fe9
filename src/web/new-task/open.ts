import { prefetchedDialog } from '../ui/dialog.tsx';

const open = prefetchedDialog(() => import('./new-task-dialog.tsx'));

export function openNewTask(projectId: string): void {
  open({ projectId });
}
