import { z } from 'zod';
import { conversationFields } from './conversations.ts';
import { LIMITS } from './limits.ts';
import { AgentChoice } from './models.ts';
import { clearable } from './values.ts';

export const Chat = z
  .object({ ...conversationFields, status: z.enum(['idle', 'running', 'waiting']) })
  .meta({ id: 'Chat' });
export type Chat = z.infer<typeof Chat>;

const title = z.string().trim().min(1).max(LIMITS.titleLength).optional();

/** A chat is read-only unless `permissions` says otherwise. */
export const NewChat = z.strictObject({ projectId: z.string(), title, ...AgentChoice.shape });
export type NewChat = z.infer<typeof NewChat>;

export const ChatChange = z.strictObject({ title, ...clearable(AgentChoice.shape) });
export type ChatChange = z.infer<typeof ChatChange>;
