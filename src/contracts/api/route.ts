import type { z } from 'zod';

export interface Route {
  summary: string;
  query?: z.ZodObject;
  body?: z.ZodType;
  /** A schema for JSON, or the media type of a streamed reply. */
  response: z.ZodType | string;
  /** Answers without a token. */
  public?: true;
  /** Takes the credential of a task's agent instead of the token. */
  forAgents?: true;
}

/** Keyed by method and path under `/api`, so that the client needs only the types. */
export type RouteTable = Record<`${'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE'} /${string}`, Route>;
