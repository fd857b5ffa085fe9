import { z } from 'zod';
import { AutoChange, AutoStatus, ProjectBudgets, ProjectBudgetsChange, ProviderPause } from '../auto.ts';
import type { RouteTable } from './route.ts';

const Pauses = z.array(ProviderPause);

export const autoRoutes = {
  'GET /projects/:id/auto': { summary: "Auto mode's settings, and what holds it", response: AutoStatus },
  'PATCH /projects/:id/auto': {
    summary: 'Switch auto mode on or off, or change its settings',
    body: AutoChange,
    response: AutoStatus,
  },
  'GET /projects/:id/budgets': { summary: "A project's budgets, and today's spending", response: ProjectBudgets },
  'PATCH /projects/:id/budgets': {
    summary: "Change the budget of a project's day, or of each of its tasks",
    body: ProjectBudgetsChange,
    response: ProjectBudgets,
  },
  'GET /pauses': { summary: 'The providers that are paused, and why', response: Pauses },
  'POST /providers/:name/pause': { summary: "Hold a provider's tasks. Runs under way go on", response: Pauses },
  'POST /providers/:name/resume': {
    summary: "End a provider's pause, whatever its cause",
    response: Pauses,
  },
} satisfies RouteTable;
