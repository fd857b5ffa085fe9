import { z } from 'zod';

export const PullRequestCheck = z.object({
  name: z.string(),
  state: z.enum(['pending', 'passed', 'failed', 'skipped']),
  url: z.string().optional(),
});
export type PullRequestCheck = z.infer<typeof PullRequestCheck>;

export const PullRequest = z.object({
  number: z.int(),
  url: z.string(),
  title: z.string(),
  state: z.enum(['open', 'merged', 'closed']),
  draft: z.boolean(),
  review: z.enum(['approved', 'changes_requested', 'required']).optional(),
  conflicts: z.boolean(),
  checks: z.array(PullRequestCheck),
  /** Comments and failing checks that the agent has not been sent. */
  unsent: z.int(),
  /** Why the last look at GitHub failed. The rest is from the look before. */
  problem: z.string().optional(),
});
export type PullRequest = z.infer<typeof PullRequest>;

/** What the task's branch on the remote holds. */
export const Pushed = z.object({
  branch: z.string(),
  commit: z.string(),
  /** The task's files are those of that commit. */
  current: z.boolean(),
  /** The page that opens a pull request. */
  compareUrl: z.string().optional(),
});
export type Pushed = z.infer<typeof Pushed>;

export const Feedback = z.object({
  id: z.string(),
  kind: z.enum(['comment', 'check']),
  /** Who wrote it, or the name of the check. */
  from: z.string(),
  body: z.string(),
  /** The file and line that it is about. */
  place: z.string().optional(),
  url: z.string().optional(),
  sent: z.boolean(),
});
export type Feedback = z.infer<typeof Feedback>;

export const Issue = z.object({
  number: z.int(),
  url: z.string(),
  title: z.string(),
  labels: z.array(z.string()),
  /** The task that it has become. */
  taskId: z.string().optional(),
});
export type Issue = z.infer<typeof Issue>;

export const IssueFilter = z.strictObject({
  label: z.string().max(500).optional(),
  assignee: z.string().max(100).optional(),
  /** In GitHub's search syntax. */
  search: z.string().max(500).optional(),
});
export type IssueFilter = z.infer<typeof IssueFilter>;
