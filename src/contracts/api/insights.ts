import { z } from 'zod';
import { AwaySummary, Insights, InsightsQuery, Webhook, WebhookAttempt, WebhookChange } from '../insights.ts';
import type { RouteTable } from './route.ts';

export const insightRoutes = {
  'GET /insights': { summary: "Sum up tasks' runs by provider and model", query: InsightsQuery, response: Insights },
  'GET /insights/away': {
    summary: 'What became of tasks since a time',
    query: z.object({ projectId: z.string().optional(), since: z.iso.datetime({ offset: true }) }),
    response: AwaySummary,
  },
  'GET /webhook': { summary: 'How the webhook is doing', response: Webhook },
  'PATCH /webhook': { summary: 'Set or remove the webhook', body: WebhookChange, response: Webhook },
  'POST /webhook/test': { summary: 'Send a test report, once, and say how it went', response: WebhookAttempt },
} satisfies RouteTable;
