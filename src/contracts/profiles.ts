import { z } from 'zod';
import { agentOptionFields } from './models.ts';
import { Argument, clearable, Environment, Name } from './values.ts';

export const McpServer = z.union([
  z.strictObject({ command: Argument, args: z.array(z.string()).optional(), env: Environment.optional() }),
  z.strictObject({ url: z.url({ protocol: /^https?$/ }), headers: z.record(z.string(), z.string()).optional() }),
]);
export type McpServer = z.infer<typeof McpServer>;

const profileFields = {
  description: z.string().max(500).optional(),
  ...agentOptionFields,
  allowedTools: z.array(Argument).max(500).optional(),
  instructions: z.string().max(100_000).optional(),
  mcpServers: z.record(Name, McpServer).optional(),
  env: Environment.optional(),
  /** The profile that takes its tasks while its provider is at a limit. */
  handOverTo: Name.optional(),
};

/** `model` and `fallbackModel` are the provider's own ids. Replies hide `env` values and MCP secrets. */
export const Profile = z
  .object({ name: Name, provider: Name, ...profileFields, builtIn: z.boolean(), isDefault: z.boolean() })
  .meta({ id: 'Profile' });
export type Profile = z.infer<typeof Profile>;

/** Without `provider`, `model` is a model string that names it. `copyOf` starts from another profile. */
export const NewProfile = z.strictObject({
  name: Name,
  provider: Name.optional(),
  copyOf: Name.optional(),
  ...profileFields,
});
export type NewProfile = z.infer<typeof NewProfile>;

export const ProfileChange = z.strictObject({ provider: Name.optional(), ...clearable(profileFields) });
export type ProfileChange = z.infer<typeof ProfileChange>;
