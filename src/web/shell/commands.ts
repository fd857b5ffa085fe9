import { useNavigate } from '@tanstack/react-router';
import {
  FolderPlus,
  Keyboard,
  ListTree,
  type LucideIcon,
  Plus,
  Search,
  SunMoon,
  WandSparkles,
  Zap,
} from 'lucide-react';
import { lazy } from 'react';
import { openAutoMode } from '../auto/data.ts';
import { importCommands } from '../import/open.ts';
import { toggleTheme } from '../lib/theme.ts';
import { openNewTask } from '../new-task/open.ts';
import { useCurrentProject } from '../projects/current-project.ts';
import { openAddProject } from '../projects/project-switcher.tsx';
import { openSetup } from '../setup/open.ts';
import { openDialog, prefetchedDialog } from '../ui/dialog.tsx';
import { openBreakdown } from '../workflows/open.tsx';
import { resolvePath, SIDEBAR_LINKS } from './links.ts';

const showPalette = prefetchedDialog(() => import('./palette.tsx'));
const ShortcutsDialog = lazy(() => import('./shortcuts-dialog.tsx'));

export const openPalette = () => showPalette({});
export const openShortcuts = () => openDialog(ShortcutsDialog, {});

export interface Command {
  label: string;
  icon: LucideIcon;
  keys?: string;
  /** What it throws is shown to the user. */
  run: () => unknown;
}

/** Offered while there is a current project. */
const projectCommands = (projectId: string): Command[] => [
  { label: 'New task', icon: Plus, keys: 'c', run: () => openNewTask(projectId) },
  { label: 'Auto mode', icon: Zap, run: () => openAutoMode(projectId) },
  { label: 'Break down a goal', icon: ListTree, run: () => openBreakdown(projectId) },
  ...importCommands(projectId),
];

const GLOBAL_COMMANDS: Command[] = [
  { label: 'Add a project', icon: FolderPlus, run: openAddProject },
  { label: 'Set up agents', icon: WandSparkles, run: openSetup },
  { label: 'Switch between light and dark', icon: SunMoon, run: toggleTheme },
  { label: 'Keyboard shortcuts', icon: Keyboard, keys: '?', run: openShortcuts },
  { label: 'Search and commands', icon: Search, keys: 'mod+k', run: openPalette },
];

/** What the palette lists, the keyboard runs, and the help sheet shows. */
export function useCommands(): Command[] {
  const navigate = useNavigate();
  const projectId = useCurrentProject()?.id;
  const links = SIDEBAR_LINKS.flatMap(({ label, icon, keys, path }) => {
    const to = resolvePath(path, projectId);
    return to ? { label: `Go to ${label}`, icon, keys, run: () => navigate({ to }) } : [];
  });
  return [...(projectId ? projectCommands(projectId) : []), ...links, ...GLOBAL_COMMANDS];
}
