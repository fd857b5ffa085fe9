import { z } from 'zod';
import { Name } from './values.ts';

/** One setting of a kind of executor. Forms, options and validation are all made from these. */
export const ExecutorField = z.object({
  key: z.string(),
  /** `path`: a file on this machine. `list` and `arguments`: arrays of text. `labels`: an object of text. */
  type: z.enum(['text', 'path', 'number', 'list', 'arguments', 'labels']),
  label: z.string(),
  hint: z.string().optional(),
  example: z.string().optional(),
  /** What holds without it, in words. */
  byDefault: z.string().optional(),
  choices: z.array(z.string()).optional(),
  required: z.boolean().optional(),
  /** Most people leave it alone. */
  advanced: z.boolean().optional(),
});
export type ExecutorField = z.infer<typeof ExecutorField>;

export const ExecutorKindInfo = z.object({
  kind: z.string(),
  label: z.string(),
  /** There is just one of it, named as its kind. */
  builtIn: z.boolean(),
  fields: z.array(ExecutorField),
});
export type ExecutorKindInfo = z.infer<typeof ExecutorKindInfo>;

const SETTINGS = 'The other fields are the settings of its kind, which `GET /api/executor-kinds` lists.';

export const NewExecutor = z.looseObject({ name: Name, kind: z.string() }).describe(SETTINGS);
export type NewExecutor = z.infer<typeof NewExecutor>;

export const ExecutorChange = z.looseObject({}).describe(SETTINGS);
export type ExecutorChange = z.infer<typeof ExecutorChange>;

export const ExecutorInfo = z
  .looseObject({
    name: z.string(),
    kind: z.string(),
    builtIn: z.boolean(),
    /** Where it runs things, in a few words. */
    address: z.string(),
    /** How many tasks may run there at once. Without it, any number. */
    capacity: z.int().optional(),
    /** The only variables of this machine, and the only stored keys, that are sent there. */
    passEnv: z.array(z.string()).optional(),
  })
  .meta({ id: 'Executor', description: SETTINGS });
export type ExecutorInfo = z.infer<typeof ExecutorInfo>;

export const ExecutorTest = z.object({
  executor: z.string(),
  /** It can be reached, has Node and git, and has an agent that is not signed out. */
  ok: z.boolean(),
  findings: z.array(
    z.object({
      subject: z.string(),
      /** `absent`: an agent that is not there, which matters only to tasks that choose it. */
      state: z.enum(['ok', 'problem', 'absent']),
      detail: z.string(),
      fix: z.string().optional(),
    }),
  ),
});
export type ExecutorTest = z.infer<typeof ExecutorTest>;
