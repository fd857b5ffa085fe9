import type { terminalRoutes } from '../../contracts/api/terminals.ts';
import type { Environment } from '../../contracts/values.ts';
import type { Services } from '../../services/services.ts';
import type { Auth } from '../auth.ts';
import { type Handlers, OK } from '../handlers.ts';
import { socketPath } from '../terminal-sockets.ts';

export function terminalHandlers(services: Services, auth: Auth): Handlers<typeof terminalRoutes> {
  const { conversations, environments, terminals, previews } = services;
  function idOf(params: { id: string }, env?: Environment): string {
    const { id, projectId } = conversations.task(params.id);
    environments.remember(projectId, env);
    return id;
  }
  return {
    'POST /tasks/:id/terminal': ({ params, body: { env, cols = 80, rows = 24 } }) =>
      terminals.openShell(idOf(params, env), { cols, rows }).then(() => OK),
    'DELETE /tasks/:id/terminal': ({ params }) => terminals.end(idOf(params), ['shell']).then(() => OK),
    'POST /tasks/:id/terminal/tickets': ({ params, body: { kind } }) => ({
      path: socketPath(auth.tickets.issue({ taskId: idOf(params), kind })),
    }),
    'GET /tasks/:id/preview': ({ params }) => previews.view(idOf(params)),
    'POST /tasks/:id/preview': ({ params, body }) =>
      previews.start(idOf(params, body.env)).then(() => previews.view(idOf(params))),
    'DELETE /tasks/:id/preview': ({ params }) =>
      terminals.end(idOf(params), ['preview']).then(() => previews.view(idOf(params))),
    'GET /tasks/:id/preview/log': async ({ params }) => ({ log: await previews.log(idOf(params)) }),
  };
}
