import type { TaskQuery, TaskStatus } from '../../contracts/tasks.ts';
import type { TaskAction } from '../task/actions.ts';

export interface Column {
  id: NonNullable<TaskAction['column']>;
  title: string;
  /** The first gives the column its icon. */
  statuses: [TaskStatus, ...TaskStatus[]];
  order: TaskQuery['order'];
  empty: string;
}

export const COLUMNS: Column[] = [
  {
    id: 'backlog',
    title: 'Backlog',
    statuses: ['backlog'],
    order: 'priority',
    empty: 'Tasks wait here until you start them.',
  },
  {
    id: 'progress',
    title: 'In progress',
    statuses: ['running', 'queued', 'waiting'],
    // Running tasks change all the time, and their cards must stay in place.
    order: 'created',
    empty: 'Drop a task here to start it.',
  },
  {
    id: 'review',
    title: 'Review',
    statuses: ['review', 'failed', 'stopped', 'merging'],
    order: 'updated',
    empty: 'Finished work waits here for you.',
  },
  { id: 'done', title: 'Done', statuses: ['done'], order: 'updated', empty: 'Merged tasks end up here.' },
];

export function columnOf(status: TaskStatus): Column | undefined {
  return COLUMNS.find(({ statuses }) => statuses.includes(status));
}
