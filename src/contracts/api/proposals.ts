import { OwnTask, Proposal, ProposedTask } from '../proposals.ts';
import { Task } from '../tasks.ts';
import type { RouteTable } from './route.ts';

export const proposalRoutes = {
  'GET /agent/task': { summary: "With an agent's credential: read its own task", response: OwnTask, forAgents: true },
  'POST /agent/proposals': {
    summary: "With an agent's credential: propose a follow-up task",
    body: Proposal,
    response: ProposedTask,
    forAgents: true,
  },
  'POST /tasks/:id/accept': {
    summary: 'Accept a proposed task, so that auto mode may start it',
    response: Task,
  },
} satisfies RouteTable;
