import { z } from 'zod';
import { Branches, Project, ProjectChange, ProjectConfig } from '../projects.ts';
import { Argument, Ok, WithEnvironment } from '../values.ts';
import type { RouteTable } from './route.ts';

export const projectRoutes = {
  'GET /projects': { summary: 'List projects', response: z.array(Project) },
  'POST /projects': {
    summary: 'Add the repository at a path, or find it',
    body: WithEnvironment.extend({ path: z.string().min(1).max(4096) }),
    response: Project,
  },
  'GET /projects/:id': { summary: 'Read a project', response: Project },
  'PATCH /projects/:id': { summary: 'Change a project', body: ProjectChange, response: Project },
  'DELETE /projects/:id': { summary: 'Hide a project; adding it again brings its tasks back', response: Ok },
  'GET /projects/:id/config': {
    summary: 'The settings in force on a branch',
    query: z.object({ branch: Argument.optional() }),
    response: ProjectConfig,
  },
  'GET /projects/:id/branches': { summary: 'List local branches', response: Branches },
  'GET /projects/:id/files': {
    summary: 'Find up to 50 tracked files by name',
    query: z.object({ search: z.string().max(500).optional() }),
    response: z.array(z.string()),
  },
  'GET /projects/:id/labels': { summary: 'List the labels in use', response: z.array(z.string()) },
} satisfies RouteTable;
