import type { importRoutes } from '../../contracts/api/imports.ts';
import type { Services } from '../../services/services.ts';
import type { Handlers, Streamer } from '../handlers.ts';

export function importHandlers({ imports, projects }: Services): Handlers<typeof importRoutes> {
  const exported = async (id: string, format: 'json' | 'csv'): Promise<Streamer> => {
    const text = await imports.export(projects.get(id).id, format);
    return (outgoing) => outgoing.end(text);
  };
  return {
    'POST /projects/:id/import': ({ params, body }) => imports.fromFiles(projects.get(params.id).id, body),
    'GET /projects/:id/export/json': ({ params }) => exported(params.id, 'json'),
    'GET /projects/:id/export/csv': ({ params }) => exported(params.id, 'csv'),
  };
}
