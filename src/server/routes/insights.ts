import type { insightRoutes } from '../../contracts/api/insights.ts';
import { awaySummary, insights } from '../../services/insights/insights.ts';
import type { Services } from '../../services/services.ts';
import type { Handlers } from '../handlers.ts';

export function insightHandlers(services: Services): Handlers<typeof insightRoutes> {
  const { webhook } = services;
  return {
    'GET /insights': ({ query }) => insights(services, query),
    'GET /insights/away': ({ query }) => awaySummary(services, query.projectId, new Date(query.since).toISOString()),
    'GET /webhook': () => webhook.view(),
    'PATCH /webhook': ({ body }) => webhook.change(body),
    'POST /webhook/test': () => webhook.test(),
  };
}
