import { z } from 'zod';
import { LIMITS } from './limits.ts';
import { Argument, Name } from './values.ts';
import { kindOf } from './workflow-steps.ts';

export const StepKind = z.enum(['plan', 'build', 'review']);
export type StepKind = z.infer<typeof StepKind>;

/** A step as it is written in `signalbox.yaml` or in settings. */
const StepDefinition = z
  .strictObject({
    name: z.string().trim().min(1).max(60),
    /** Without it, a step named plan or review is one, and any other builds. */
    kind: StepKind.optional(),
    profile: Name.optional(),
    model: Argument.optional(),
    prompt: z.string().max(20_000).optional(),
    /** What must pass before the next step. */
    gate: z.enum(['check', 'review', 'person', 'none']).optional(),
    /** The profile that reviews, for `gate: review`. */
    reviewer: Name.optional(),
    /** Times that a review's findings go back before a person decides. */
    rounds: z.int().min(0).max(10).optional(),
  })
  .superRefine((step, context) => {
    const kind = kindOf(step);
    const problems = [
      step.profile && step.model && 'give a profile or a model, not both',
      step.gate === 'check' && kind !== 'build' && `a ${kind} step changes no files, so its gate can't be the check`,
      step.reviewer &&
        (step.gate !== 'review' || kind === 'review') &&
        'reviewer goes with gate: review on the step to review',
      step.rounds !== undefined && step.gate !== 'review' && kind !== 'review' && 'rounds goes with a review',
    ];
    for (const message of problems) if (message) context.addIssue({ code: 'custom', message });
  });
export type StepDefinition = z.infer<typeof StepDefinition>;

export const WorkflowDefinition = z.strictObject({
  description: z.string().max(500).optional(),
  steps: z
    .array(StepDefinition)
    .min(1)
    .max(20)
    .refine(([first]) => !first || kindOf(first) !== 'review', 'a review needs a step before it'),
});
export type WorkflowDefinition = z.infer<typeof WorkflowDefinition>;

/** A step as it runs: a `review` gate has become a step of its own. */
export const WorkflowStep = z.object({
  name: z.string(),
  kind: z.enum([...StepKind.options, 'breakdown']),
  profile: z.string().optional(),
  model: z.string().optional(),
  gate: z.enum(['check', 'person', 'none']),
  rounds: z.int().optional(),
});
export type WorkflowStep = z.infer<typeof WorkflowStep>;

export const Workflow = z
  .object({
    name: z.string(),
    description: z.string().optional(),
    source: z.enum(['built-in', 'signalbox.yaml', 'stored']),
    steps: z.array(WorkflowStep),
  })
  .meta({ id: 'Workflow' });
export type Workflow = z.infer<typeof Workflow>;

export const Finding = z.object({ path: z.string().optional(), line: z.int().optional(), body: z.string() });
export type Finding = z.infer<typeof Finding>;

export const Verdict = z.object({ approved: z.boolean(), summary: z.string(), findings: z.array(Finding) });
export type Verdict = z.infer<typeof Verdict>;

export const BreakdownItem = z.strictObject({
  /** Names it within the breakdown. */
  key: z.string().trim().min(1).max(100),
  title: z.string().trim().min(1).max(LIMITS.titleLength),
  prompt: z.string().trim().min(1).max(100_000),
  /** The keys of the tasks that must land first. */
  after: z.array(z.string()).max(LIMITS.breakdownItems).optional(),
});
export type BreakdownItem = z.infer<typeof BreakdownItem>;
export const Breakdown = z.array(BreakdownItem).min(1).max(LIMITS.breakdownItems);

/** Why a person is asked: the step's own gate, a reviewer who is still not content, or an answer that made no sense. */
export const GateReason = z.enum(['step', 'findings', 'unreadable']);
export type GateReason = z.infer<typeof GateReason>;

/** Where a task stands in its workflow. Lists leave out `plan`, `verdict` and `breakdown`. */
export const WorkflowProgress = z.object({
  name: z.string(),
  /** `sentBack` counts the times that a review's findings went back. */
  steps: z.array(WorkflowStep.extend({ sentBack: z.int().optional() })),
  /** An index into `steps`. */
  step: z.int(),
  ended: z.boolean(),
  gate: GateReason.optional(),
  plan: z.string().optional(),
  /** A person changed the plan or the breakdown since the agent gave it. */
  edited: z.boolean().optional(),
  verdict: Verdict.optional(),
  breakdown: z.array(BreakdownItem).optional(),
  /** The tasks that were made from the breakdown. */
  created: z.array(z.string()).optional(),
});
export type WorkflowProgress = z.infer<typeof WorkflowProgress>;

/** The same on each attempt. */
export const Race = z.object({ attempts: z.array(z.string()), picked: z.string().optional() });
export type Race = z.infer<typeof Race>;
