import { z } from 'zod';
import { CheckSuggestion, CommentBody, DiskUse, LineComment, NewComment, ViewedChange } from '../review.ts';
import { Task } from '../tasks.ts';
import { Argument, Ok, WithEnvironment } from '../values.ts';
import type { RouteTable } from './route.ts';

export const reviewRoutes = {
  'GET /tasks/:id/comments': {
    summary: "List a task's line comments, placed in its whole diff or in one run's",
    query: z.object({ run: z.string().optional() }),
    response: z.array(LineComment),
  },
  'POST /tasks/:id/comments': { summary: 'Comment on a line', body: NewComment, response: LineComment },
  'PATCH /tasks/:id/comments/:commentId': {
    summary: 'Change a comment that has not been sent',
    body: z.strictObject({ body: CommentBody }),
    response: LineComment,
  },
  'DELETE /tasks/:id/comments/:commentId': { summary: 'Delete a comment', response: Ok },
  'POST /tasks/:id/comments/send': {
    summary: 'Send the unsent comments to the agent as one message, after an optional note',
    body: WithEnvironment.extend({ note: z.string().max(100_000).optional() }),
    response: Task,
  },
  'PUT /tasks/:id/viewed': {
    summary: "Mark files of a diff as viewed. A mark holds for that `version` of the file's change",
    body: ViewedChange,
    response: Ok,
  },
  'POST /tasks/:id/open': {
    summary: "Open the worktree in the user's editor, on the server's machine",
    body: WithEnvironment,
    response: z.object({ editor: z.string(), path: z.string() }),
  },
  'GET /projects/:id/disk-use': { summary: "Measure the project's worktrees", response: DiskUse },
  'GET /projects/:id/suggested-check': {
    summary: "A check that suits a branch's files, when the project has none",
    query: z.object({ branch: Argument.optional() }),
    response: z.object({ hasCheck: z.boolean(), suggestion: CheckSuggestion.optional() }),
  },
} satisfies RouteTable;
