import type { chatRoutes, conversationRoutes } from '../../contracts/api/conversations.ts';
import { readImage } from '../../services/agents/messages.ts';
import type { Services } from '../../services/services.ts';
import { writeLog } from '../event-stream.ts';
import { type Handlers, OK } from '../handlers.ts';

export function conversationHandlers({
  conversations,
  agents,
  environments,
  store,
}: Services): Handlers<typeof conversationRoutes> {
  const idOf = ({ id }: { id: string }) => conversations.find(id).id;
  return {
    'GET /conversations/:id/events': ({ params, query }) => ({
      ...store.events.page(idOf(params), query),
      head: store.events.head,
    }),
    'GET /conversations/:id/log': ({ params }) => {
      const id = idOf(params);
      return (outgoing) => void writeLog(store.events, outgoing, id).catch(() => outgoing.destroy());
    },
    'POST /conversations/:id/reply': async ({ params, body }) => {
      environments.remember(conversations.find(params.id).projectId, body.env);
      await agents.reply(idOf(params), body.requestId, body.reply);
      return OK;
    },
    'DELETE /conversations/:id/queue/:messageId': ({ params }) => {
      agents.takeBack(idOf(params), params.messageId);
      return OK;
    },
    'GET /images/:id': ({ params }) => readImage(store, params.id),
  };
}

export function chatHandlers({ chats, agents, tasks, environments }: Services): Handlers<typeof chatRoutes> {
  const act =
    <Request extends { params: { id: string } }>(action: (id: string, request: Request) => unknown) =>
    async (request: Request) => {
      const { id } = chats.find(request.params.id);
      await action(id, request);
      return chats.view(id);
    };
  return {
    'GET /chats': ({ query }) => chats.list(query.projectId),
    'POST /chats': ({ body }) => chats.view(chats.add(body)),
    'GET /chats/:id': ({ params }) => chats.view(params.id),
    'PATCH /chats/:id': act((id, { body }) => chats.change(id, body)),
    'DELETE /chats/:id': async ({ params }) => {
      await chats.delete(chats.find(params.id).id);
      return OK;
    },
    'POST /chats/:id/send': act((id, { body }) => chats.send(id, body)),
    'POST /chats/:id/retry': act((id, { body }) => {
      environments.remember(chats.find(id).projectId, body.env);
      return agents.start(id);
    }),
    'POST /chats/:id/stop': act((id) => agents.stop(id)),
    'POST /chats/:id/reset': act((id) => agents.reset(id)),
    'POST /chats/:id/task': async ({ params, body }) => tasks.view(await chats.makeTask(params.id, body)),
  };
}
