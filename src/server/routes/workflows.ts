import type { workflowRoutes } from '../../contracts/api/workflows.ts';
import type { Services } from '../../services/services.ts';
import type { Handlers } from '../handlers.ts';
import { onTask } from './on-task.ts';

export function workflowHandlers(services: Services): Handlers<typeof workflowRoutes> {
  const { workflowCatalog, gates, breakDowns, races, tasks, conversations } = services;
  const act = onTask(services);
  return {
    'GET /projects/:id/workflows': ({ params, query }) => workflowCatalog.list(params.id, query.branch),
    'PUT /tasks/:id/plan': act((id, { body }) => gates.editPlan(id, body.plan)),
    'POST /breakdowns': async ({ body }) => tasks.view(await breakDowns.start(body)),
    'PUT /tasks/:id/proposal': act((id, { body }) => breakDowns.edit(id, body.tasks)),
    'POST /tasks/:id/proposal/accept': async ({ params, body }) =>
      (await breakDowns.accept(conversations.task(params.id).id, body.tasks)).map((id) => tasks.view(id)),
    'POST /tasks/:id/pick': act((id) => races.pick(id)),
  };
}
