import { z } from 'zod';
import { Argument, clearable, Name } from './values.ts';

const VariableName = z.string().regex(/^[A-Za-z_]\w{0,127}$/, "give a variable's name, without its value");
const Quantity = z.string().regex(/^\d+(\.\d+)?(m|[kMGT]|[KMGT]i)?$/, 'use a quantity such as 2, 500m or 4Gi');
const ObjectName = z.string().regex(/^[a-z0-9]([-.a-z0-9]{0,251}[a-z0-9])?$/, 'use lower-case letters, digits and -');
const Word = Argument.regex(/^\S+$/, 'must not hold spaces');

const everywhere = {
  /** How many tasks may run there at once. Without it, any number. */
  capacity: z.int().min(1).max(10_000).optional(),
};

const elsewhere = {
  ...everywhere,
  /** The only variables of this machine, and the only stored keys, that are sent there. */
  passEnv: z.array(VariableName).max(200).optional(),
};

export const SshSettings = z.strictObject({
  kind: z.literal('ssh'),
  ...elsewhere,
  /** A ProxyCommand in the user's configuration would hand it to a shell. */
  host: Word.regex(/^[^'"`$\\;&|<>(){}]*$/, 'must not hold characters that a shell acts on'),
  /** Read in place of `~/.ssh/config`. */
  sshConfig: Argument.optional(),
  /** Node's program on the host, if it is not on PATH there. */
  node: Argument.optional(),
  /** Holds the worker and its worktrees. A relative path starts at the home folder. */
  folder: Argument.optional(),
});
export type SshSettings = z.infer<typeof SshSettings>;

export const ContainerSettings = z.strictObject({
  kind: z.literal('container'),
  ...elsewhere,
  image: Word,
  engine: z.enum(['docker', 'podman']).optional(),
  /** More arguments for the engine's `run`. */
  runArgs: z
    .array(z.string().regex(/^\P{Cc}{1,4096}$/u))
    .max(200)
    .optional(),
});
export type ContainerSettings = z.infer<typeof ContainerSettings>;

export const KubernetesSettings = z.strictObject({
  kind: z.literal('kubernetes'),
  ...elsewhere,
  image: Word,
  context: Argument.optional(),
  namespace: ObjectName.optional(),
  cpu: Quantity.optional(),
  memory: Quantity.optional(),
  nodeSelector: z.record(Word, z.string().max(63)).optional(),
  /** Each key of these Secrets becomes a variable in the pod. */
  secrets: z.array(ObjectName).max(50).optional(),
  pullSecrets: z.array(ObjectName).max(50).optional(),
});
export type KubernetesSettings = z.infer<typeof KubernetesSettings>;

export const ExecutorSettings = z.discriminatedUnion('kind', [
  z.strictObject({ kind: z.literal('local'), ...everywhere }),
  z.strictObject({ kind: z.literal('sandbox'), ...everywhere }),
  SshSettings,
  ContainerSettings,
  KubernetesSettings,
]);
export type ExecutorSettings = z.infer<typeof ExecutorSettings>;

export const NewExecutor = z.discriminatedUnion('kind', [
  SshSettings.extend({ name: Name }),
  ContainerSettings.extend({ name: Name }),
  KubernetesSettings.extend({ name: Name }),
]);
export type NewExecutor = z.infer<typeof NewExecutor>;

const { kind: _, ...anyFields } = { ...SshSettings.shape, ...ContainerSettings.shape, ...KubernetesSettings.shape };

export const ExecutorChange = z.strictObject(clearable(anyFields));
export type ExecutorChange = z.infer<typeof ExecutorChange>;

export const ExecutorInfo = z
  .object(anyFields)
  .partial()
  .extend({
    name: z.string(),
    kind: z.enum(['local', 'sandbox', 'ssh', 'container', 'kubernetes']),
    builtIn: z.boolean(),
  })
  .meta({ id: 'Executor' });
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
