import { type ComponentType, lazy } from 'react';
import type { Task } from '../../contracts/tasks.ts';
import { ConversationTab } from './conversation-tab.tsx';
import { DetailsTab } from './details-tab.tsx';

interface TaskTab {
  /** Appears in the address, as `?tab=`. */
  id: string;
  label: string;
  component: ComponentType<{ task: Task }>;
  when?: (task: Task) => boolean;
  count?: (task: Task) => number | undefined;
}

const hasOpenWorktree = (task: Task) => task.worktree !== undefined && task.status !== 'done' && !task.deletedAt;

export const TASK_TABS: TaskTab[] = [
  { id: 'conversation', label: 'Conversation', component: ConversationTab },
  {
    id: 'changes',
    label: 'Changes',
    component: lazy(() => import('../review/changes-tab.tsx')),
    count: (task) => task.diff?.files,
  },
  {
    id: 'workflow',
    label: 'Workflow',
    component: lazy(() => import('../workflows/workflow-tab.tsx')),
    when: ({ workflow }) => Boolean(workflow?.plan || workflow?.verdict),
  },
  {
    id: 'race',
    label: 'Race',
    component: lazy(() => import('../race/race-tab.tsx')),
    when: ({ race }) => Boolean(race),
  },
  {
    id: 'pull-request',
    label: 'Pull request',
    component: lazy(() => import('../github/pull-request-tab.tsx')),
    when: (task) => task.pushed !== undefined,
    count: (task) => task.pullRequest?.unsent,
  },
  { id: 'details', label: 'Details', component: DetailsTab },
  {
    id: 'snapshots',
    label: 'Snapshots',
    component: lazy(() => import('../review/snapshots-tab.tsx')),
    when: (task) => task.runs.length > 0,
  },
  {
    id: 'terminal',
    label: 'Terminal',
    component: lazy(() => import('../terminal/terminal-tab.tsx')),
    when: hasOpenWorktree,
  },
  {
    id: 'preview',
    label: 'Preview',
    component: lazy(() => import('../terminal/preview-tab.tsx')),
    when: hasOpenWorktree,
  },
];
