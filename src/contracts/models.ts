import { z } from 'zod';
import { Argument, Name } from './values.ts';

export const ThinkingLevel = z.enum(['off', 'low', 'medium', 'high', 'xhigh', 'max']);
export type ThinkingLevel = z.infer<typeof ThinkingLevel>;

export const Permissions = z.enum(['full', 'ask', 'read-only']);
export type Permissions = z.infer<typeof Permissions>;

export const ModelDefinition = z.object({
  /** The provider's own id, without a routing prefix. */
  id: z.string(),
  name: z.string(),
  description: z.string().optional(),
  /** Other ids that the provider advertises for the same model. */
  aliases: z.array(z.string()).optional(),
  thinking: z.boolean().optional(),
});
export type ModelDefinition = z.infer<typeof ModelDefinition>;

export const ModelDecision = z
  .object({
    outcome: z.enum(['none', 'applied', 'explicit_fallback', 'provider_default', 'failed']),
    reason: z
      .enum([
        'requested_not_advertised',
        'fallback_not_advertised',
        'catalog_empty',
        'selection_unsupported',
        'selection_failed_auto_fallback',
      ])
      .optional(),
    requested: z.string().optional(),
    fallback: z.string().optional(),
    effective: z.string().optional(),
  })
  .meta({ id: 'ModelDecision' });
export type ModelDecision = z.infer<typeof ModelDecision>;

/** What tasks, chats and profiles can all say about how a model is chosen and used. */
export const agentOptionFields = {
  model: Argument.optional(),
  fallbackModel: Argument.optional(),
  autoFallback: z.boolean().optional(),
  exactModel: z.boolean().optional(),
  thinking: ThinkingLevel.optional(),
  permissions: Permissions.optional(),
  maxTurns: z.int().min(1).max(100_000).optional(),
};

/** A conversation's choice of agent. `model` is a model string, and excludes `profile`. */
export const AgentChoice = z.object({ ...agentOptionFields, profile: Name.optional() });
export type AgentChoice = z.infer<typeof AgentChoice>;
