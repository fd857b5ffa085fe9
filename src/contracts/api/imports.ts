import { ImportRequest, ImportResult } from '../imports.ts';
import type { RouteTable } from './route.ts';

export const importRoutes = {
  'POST /projects/:id/import': {
    summary: 'Add the tasks in some files: all of them, or none',
    body: ImportRequest,
    response: ImportResult,
  },
  'GET /projects/:id/export/json': { summary: "A project's tasks, as import reads them", response: 'application/json' },
  'GET /projects/:id/export/csv': { summary: "A project's tasks, for a spreadsheet", response: 'text/csv' },
} satisfies RouteTable;
