import { z } from 'zod';
import { Preview, TerminalKind, TerminalSize } from '../terminals.ts';
import { Ok, WithEnvironment } from '../values.ts';
import type { RouteTable } from './route.ts';

export const terminalRoutes = {
  'POST /tasks/:id/terminal': {
    summary: "Start a shell in the task's worktree, unless it has one",
    body: WithEnvironment.extend(TerminalSize.partial().shape),
    response: Ok,
  },
  'DELETE /tasks/:id/terminal': { summary: 'End the shell, and all that it started', response: Ok },
  'POST /tasks/:id/terminal/tickets': {
    summary: "The path of a WebSocket to the shell or the preview's log. It works once, within 30 seconds",
    body: z.strictObject({ kind: TerminalKind }),
    response: z.object({ path: z.string() }),
  },
  'GET /tasks/:id/preview': { summary: "The state of the task's preview", response: Preview },
  'POST /tasks/:id/preview': {
    summary: "Start the project's dev command with a free PORT, unless it runs",
    body: WithEnvironment,
    response: Preview,
  },
  'DELETE /tasks/:id/preview': { summary: 'End the preview, and all that it started', response: Preview },
  'GET /tasks/:id/preview/log': {
    summary: 'The end of what the preview printed',
    response: z.object({ log: z.string() }),
  },
} satisfies RouteTable;
