import { useNavigate } from '@tanstack/react-router';
import { ChevronsUpDown, FolderGit2, FolderPlus } from 'lucide-react';
import { lazy } from 'react';
import { openDialog } from '../ui/dialog.tsx';
import { Menu, MenuItem, MenuSeparator } from '../ui/menu.tsx';
import { useCurrentProject, useProjects } from './current-project.ts';

const AddProjectDialog = lazy(() => import('./add-project-dialog.tsx'));

export function openAddProject(): void {
  openDialog(AddProjectDialog, {});
}

export function ProjectSwitcher() {
  const navigate = useNavigate();
  const projects = useProjects().data ?? [];
  const current = useCurrentProject();
  const trigger = (
    <button
      type="button"
      title={current?.path}
      className="flex h-8 w-full items-center gap-2 rounded-md px-1.5 hover:bg-hover"
    >
      <img src="/icon.svg" alt="" className="size-5" />
      <span className="sr-only">Project: </span>
      <span className="truncate font-semibold">{current?.name ?? 'Signalbox'}</span>
      <ChevronsUpDown className="size-3 text-muted" />
    </button>
  );
  return (
    <Menu align="start" trigger={trigger}>
      {projects.map(({ id, name, path }) => (
        <MenuItem
          key={id}
          icon={FolderGit2}
          checked={id === current?.id}
          onSelect={() => navigate({ to: '/projects/$projectId', params: { projectId: id } })}
        >
          {name}{' '}
          {projects.some((other) => other.name === name && other.id !== id) && (
            <span className="text-muted">{path}</span>
          )}
        </MenuItem>
      ))}
      {projects.length > 0 && <MenuSeparator />}
      <MenuItem icon={FolderPlus} onSelect={openAddProject}>
        Add a project…
      </MenuItem>
    </Menu>
  );
}
