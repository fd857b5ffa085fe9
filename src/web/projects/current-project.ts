import { useParams } from '@tanstack/react-router';
import type { Project } from '../../contracts/projects.ts';
import { useApi } from '../data/api.ts';
import { createStore, useStore } from '../lib/store.ts';
import { stored } from '../lib/stored.ts';

const lastInBrowser = stored('project', '');
/** Each tab stays with its own project, whichever one another tab opens. */
const lastInTab = createStore(lastInBrowser.get());

export function rememberProject(id: string): void {
  lastInBrowser.set(id);
  lastInTab.set(id);
}

export function useProjects() {
  return useApi('GET /projects', {});
}

/** The project in the address or, on a screen that has none, the one last seen. */
export function useCurrentProject(): Project | undefined {
  const projects = useProjects().data;
  const last = useStore(lastInTab);
  const inAddress = useParams({ strict: false, select: (params) => params.projectId });
  return projects?.find(({ id }) => id === (inAddress ?? last)) ?? projects?.[0];
}
