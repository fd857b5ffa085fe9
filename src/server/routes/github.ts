import type { githubRoutes } from '../../contracts/api/github.ts';
import type { Services } from '../../services/services.ts';
import type { Handlers } from '../handlers.ts';
import { onTask } from './on-task.ts';

export function githubHandlers(services: Services): Handlers<typeof githubRoutes> {
  const { projects, conversations, tasks, issues, pullRequests, pullRequestTasks, pushing } = services;
  const act = onTask(services);
  return {
    'GET /projects/:id/github/issues': ({ params, query }) => issues.page(projects.get(params.id).id, query),
    'POST /projects/:id/github/issues': ({ params, body }) => issues.import(projects.get(params.id).id, body),
    'POST /projects/:id/github/tasks': async ({ params, body }) =>
      tasks.view(await pullRequestTasks.add(projects.get(params.id).id, body)),
    'POST /tasks/:id/push': act((id, { body }) => pushing.push(id, body)),
    'POST /tasks/:id/pull': act((id, { body }) => pushing.pull(id, body.resolve)),
    'POST /tasks/:id/pull-request': act((id) => pullRequests.refresh(id)),
    'GET /tasks/:id/feedback': ({ params }) => pullRequests.feedback(conversations.task(params.id).id),
    'POST /tasks/:id/feedback': act((id, { body }) => pullRequests.sendFeedback(id, body.ids)),
  };
}
