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

export const TASK_TABS: TaskTab[] = [
  { id: 'conversation', label: 'Conversation', component: ConversationTab },
  {
    id: 'changes',
    label: 'Changes',
    component: lazy(() => import('../review/changes-tab.tsx')),
    count: (task) => task.diff?.files,
  },
  { id: 'details', label: 'Details', component: DetailsTab },
];
