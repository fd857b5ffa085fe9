import type { IncomingMessage, ServerResponse } from 'node:http';
import type { BodyOf, ParamsOf, QueryOf, ResponseOf, RouteKey, StreamRouteKey } from '../contracts/api/index.ts';

export interface RouteRequest<Key extends RouteKey> {
  params: ParamsOf<Key>;
  query: QueryOf<Key>;
  body: BodyOf<Key>;
  incoming: IncomingMessage;
}

/** Writes a streamed reply, after its headers. */
export type Streamer = (outgoing: ServerResponse) => void;

type Reply<Key extends RouteKey> = Key extends StreamRouteKey ? Streamer : ResponseOf<Key>;

/** One function for each route of a table, with its types. */
export type Handlers<Table> = {
  [Key in keyof Table & RouteKey]: (request: RouteRequest<Key>) => Reply<Key> | Promise<Reply<Key>>;
};

export const OK = { ok: true } as const;
