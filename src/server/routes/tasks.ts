import { pipeline } from 'node:stream';
import type { taskRoutes } from '../../contracts/api/tasks.ts';
import { filePatch } from '../../git/diffs.ts';
import { usable } from '../../services/agents/guards.ts';
import type { Services } from '../../services/services.ts';
import type { Handlers } from '../handlers.ts';
import { onTask } from './on-task.ts';

export function taskHandlers(services: Services): Handlers<typeof taskRoutes> {
  const { tasks, conversations, agents, standing, cleanUp, restoring, diffs, projects, workspaces } = services;
  const act = onTask(services);
  const idOf = ({ id }: { id: string }) => conversations.task(id).id;
  return {
    'GET /tasks': async ({ query }) => {
      // A board hears of what this finds as a change, and need not wait for it.
      if (query.projectId && !query.brief) await standing.refreshBriefly(projects.get(query.projectId).id);
      return tasks.list(query);
    },
    'POST /tasks': async ({ body }) => tasks.view(await tasks.add(body)),
    'GET /tasks/:id': act((id) => standing.refreshTask(id)),
    'PATCH /tasks/:id': act((id, { body }) => tasks.change(id, body)),
    'DELETE /tasks/:id': act((id) => cleanUp.deleteTask(id)),
    'POST /tasks/:id/restore': act((id) => restoring.restoreDeleted(id)),
    'POST /tasks/:id/start': act((id) => tasks.start(id)),
    'POST /tasks/:id/retry': act((id) => tasks.start(id, { retry: true })),
    'POST /tasks/:id/send': act((id, { body }) => tasks.send(id, body)),
    'POST /tasks/:id/stop': act((id) => tasks.stop(id)),
    'POST /tasks/:id/reset': act((id) => agents.reset(id)),
    'POST /tasks/:id/rebind': act((id, { body }) => restoring.rebind(id, body)),
    'POST /tasks/:id/worktree': async ({ params }) => {
      const { id, worktree, jobId, merge } = conversations.task(params.id);
      return {
        path: worktree && (jobId || merge) ? worktree : await workspaces.ensure(usable(conversations.task(id)).id),
      };
    },
    'GET /tasks/:id/diff': async ({ params, query }) =>
      services.viewed.marked(idOf(params), await diffs.diff(idOf(params), query.run)),
    'GET /tasks/:id/diff/file': ({ params, query: { from, to, path, oldPath } }) =>
      filePatch(projects.git(conversations.task(params.id).projectId), from, to, oldPath ? [oldPath, path] : [path]),
    'GET /tasks/:id/patch': async ({ params, query }) => {
      const patch = await diffs.patch(idOf(params), query.run);
      return (outgoing) => (patch ? pipeline(patch, outgoing, () => {}) : outgoing.end());
    },
  };
}
