import { lazy } from 'react';
import type { AutoChange, AutoStatus } from '../../contracts/auto.ts';
import { api, apiQuery, queryClient, useApi } from '../data/api.ts';
import { openDialog } from '../ui/dialog.tsx';

const AutoDialog = lazy(() => import('./auto-dialog.tsx'));

export const openAutoMode = (projectId: string) => openDialog(AutoDialog, { projectId });

export function useAuto(id: string) {
  return useApi('GET /projects/:id/auto', { params: { id } });
}

export async function changeAuto(id: string, body: AutoChange): Promise<AutoStatus> {
  const status = await api.call('PATCH /projects/:id/auto', { params: { id }, body });
  queryClient.setQueryData(apiQuery('GET /projects/:id/auto', { params: { id } }).queryKey, status);
  return status;
}

export const resumeProvider = (name: string) => api.call('POST /providers/:name/resume', { params: { name } });
