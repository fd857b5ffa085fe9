import { z } from 'zod';
import { ExecutorChange, ExecutorInfo, ExecutorKindInfo, ExecutorTest, NewExecutor } from '../executors.ts';
import { Ok, WithEnvironment } from '../values.ts';
import type { RouteTable } from './route.ts';

export const executorRoutes = {
  'GET /executor-kinds': {
    summary: 'List the kinds of executor, with their settings',
    response: z.array(ExecutorKindInfo),
  },
  'GET /executors': { summary: 'List executors', response: z.array(ExecutorInfo) },
  'POST /executors': { summary: 'Add an executor', body: NewExecutor, response: ExecutorInfo },
  'PATCH /executors/:name': {
    summary: "Change an executor's settings; null clears one",
    body: ExecutorChange,
    response: ExecutorInfo,
  },
  'DELETE /executors/:name': {
    summary: 'Remove an executor; with force, its tasks carry on here from their last snapshots',
    query: z.object({ force: z.stringbool().optional() }),
    response: Ok,
  },
  'POST /executors/:name/test': {
    summary: 'Check the connection, Node, git, the agents and their sign-in',
    body: WithEnvironment,
    response: ExecutorTest,
  },
} satisfies RouteTable;
