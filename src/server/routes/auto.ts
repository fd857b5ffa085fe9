import type { autoRoutes } from '../../contracts/api/auto.ts';
import type { Services } from '../../services/services.ts';
import type { Handlers } from '../handlers.ts';

export function autoHandlers({ projects, autoMode, budgets, pauses }: Services): Handlers<typeof autoRoutes> {
  const idOf = ({ id }: { id: string }) => projects.get(id).id;
  return {
    'GET /projects/:id/auto': ({ params }) => autoMode.status(idOf(params)),
    'PATCH /projects/:id/auto': ({ params, body }) => autoMode.change(idOf(params), body),
    'GET /projects/:id/budgets': ({ params }) => budgets.view(idOf(params)),
    'PATCH /projects/:id/budgets': ({ params, body }) => budgets.change(idOf(params), body),
    'GET /pauses': () => pauses.list(),
    'POST /providers/:name/pause': ({ params }) => pauses.pause(params.name),
    'POST /providers/:name/resume': ({ params }) => pauses.resume(params.name),
  };
}
