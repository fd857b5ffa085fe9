import type { Task } from '../../contracts/tasks.ts';
import type { Environment } from '../../contracts/values.ts';
import type { Services } from '../../services/services.ts';

interface TaskRequest {
  params: { id: string };
  body: unknown;
}

/** Makes handlers that find the task, note the caller's environment, act, and answer with the task as it then is. */
export function onTask({ conversations, environments, tasks }: Services) {
  return <Request extends TaskRequest>(act: (id: string, request: Request) => unknown) =>
    async (request: Request): Promise<Task> => {
      const { id, projectId } = conversations.task(request.params.id);
      environments.remember(projectId, (request.body as { env?: Environment } | undefined)?.env);
      await act(id, request);
      return tasks.view(id);
    };
}
