import { type IncomingMessage, request } from 'node:http';
import { Client, type Connection, type Send } from '../client/client.ts';
import { clientErrors } from '../contracts/catalog/client-errors.ts';

/** Node's `fetch` gives up on a reply after five minutes, which a back-up or a push with hooks can outlast. */
const send: Send = async (url, { body, ...options }) => {
  const reply = await new Promise<IncomingMessage>((resolve, reject) =>
    request(url, options, resolve).on('error', reject).end(body),
  );
  return new Response(chunksOf(reply, options.signal), { status: reply.statusCode });
};

async function* chunksOf(reply: IncomingMessage, signal?: AbortSignal): AsyncGenerator<Uint8Array> {
  try {
    yield* reply;
  } catch {
    throw signal?.aborted ? signal.reason : clientErrors.serverUnreachable();
  }
}

/** A client of a server on this machine, for which no request takes too long. */
export function localClient(connection: Connection, headers: Record<string, string> = {}): Client {
  return new Client(connection, headers, send);
}
