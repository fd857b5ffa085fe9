import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import {
  ErrorCode,
  isJSONRPCNotification,
  isJSONRPCRequest,
  type JSONRPCMessage,
} from '@modelcontextprotocol/sdk/types.js';
import type { Connection } from '../client/client.ts';
import { messageOf } from '../contracts/failure.ts';
import { TASK_MCP_PATH } from '../contracts/task-access.ts';
import { deferred } from '../platform/async.ts';
import { type Board, boardServer } from './board-server.ts';

/** The board's tools, until standard input ends. */
export function serveBoard(board: Board): Promise<void> {
  return serve((stdio) => boardServer(board).connect(stdio));
}

/** Inside a task: passes each message on to the server, with the agent's own credential. */
export function serveTask({ url, token }: Required<Connection>): Promise<void> {
  const headers = { authorization: `Bearer ${token}` };
  const http = new StreamableHTTPClientTransport(new URL(url + TASK_MCP_PATH), { requestInit: { headers } });
  return serve(async (stdio) => {
    http.onmessage = (message) => void stdio.send(message);
    stdio.onmessage = (message) =>
      void http.send(message).catch((cause: unknown) => {
        const error = { code: ErrorCode.InternalError, message: `Signalbox did not take that: ${messageOf(cause)}` };
        if (isJSONRPCRequest(message)) void stdio.send({ jsonrpc: '2.0', id: message.id, error });
      });
    await Promise.all([http.start(), stdio.start()]);
  });
}

/** Resolves once the input has ended and each request in it has its answer. */
async function serve(connect: (stdio: Transport) => Promise<void>): Promise<void> {
  const stdio = new StdioServerTransport();
  const unanswered = new Set<unknown>();
  const over = deferred();
  const settle = (id?: unknown) => {
    unanswered.delete(id);
    if (process.stdin.readableEnded && unanswered.size === 0) over.resolve();
  };
  const send = stdio.send.bind(stdio);
  stdio.send = (message) => send(message).then(() => settle('method' in message ? undefined : message.id));
  process.stdin.once('end', settle);
  await connect(stdio);
  const receive = stdio.onmessage;
  stdio.onmessage = (message: JSONRPCMessage) => {
    if (isJSONRPCRequest(message)) unanswered.add(message.id);
    else if (isJSONRPCNotification(message) && message.method === 'notifications/cancelled')
      settle(message.params?.requestId);
    receive?.(message);
  };
  await over.promise;
}
