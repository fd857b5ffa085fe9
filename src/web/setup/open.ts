import { lazy } from 'react';
import { openDialog } from '../ui/dialog.tsx';

const SetupWizard = lazy(() => import('./setup-wizard.tsx'));

export function openSetup(): void {
  openDialog(SetupWizard, {});
}
