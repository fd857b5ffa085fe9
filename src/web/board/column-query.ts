import { keepPreviousData } from '@tanstack/react-query';
import type { TaskQuery } from '../../contracts/tasks.ts';
import { apiQuery } from '../data/api.ts';
import type { Column } from './columns.ts';

export const PAGE_SIZE = 40;

export type BoardFilter = Pick<TaskQuery, 'q' | 'label' | 'provider' | 'needsYou' | 'deleted'>;
export type BoardScope = BoardFilter & { projectId: string };

export function isFiltered({ q, label, provider, needsYou, deleted }: BoardFilter): boolean {
  return Boolean(q || label || provider || needsYou || deleted);
}

export function columnTasks({ statuses, order }: Column, scope: BoardScope): TaskQuery {
  return { ...scope, status: statuses.join(), order, brief: true };
}

export function columnPage(column: Column, scope: BoardScope, page: number) {
  const query = { ...columnTasks(column, scope), limit: PAGE_SIZE, offset: page * PAGE_SIZE };
  return apiQuery('GET /tasks', { query }, { placeholderData: keepPreviousData, gcTime: 30_000 });
}
