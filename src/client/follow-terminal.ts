import { Failure } from '../contracts/failure.ts';
import type { FromTerminal, TerminalKind, TerminalSize, ToTerminal } from '../contracts/terminals.ts';
import type { Client } from './client.ts';

const RETRY_MS = { first: 200, most: 3000 };
/** Keeps a long paste under the server's limit for one message, without cutting a character in two. */
const INPUT_PIECES = /.{1,16384}/gsu;

/** What the browser's WebSocket and that of `ws` share. */
export interface Socket {
  send(data: string): void;
  close(): void;
  addEventListener(type: 'message', listener: (event: { data: unknown }) => void): void;
  addEventListener(type: 'close' | 'error', listener: () => void): void;
}

interface Following {
  id: string;
  kind: TerminalKind;
  /** `path` is on the server's origin. */
  connect(path: string): Socket;
  onOutput(data: string, replay: boolean): void;
  onLost?(): unknown;
}

export interface TerminalLink {
  /** Resolves when the terminal has ended, or with nothing after `close`. */
  ended: Promise<{ exitCode?: number } | undefined>;
  write(data: string): void;
  resize(size: TerminalSize): void;
  close(): void;
}

/** Follows a task's shell or preview, through lost connections and restarts. What is typed meanwhile is sent after. */
export function followTerminal(client: Client, { id, kind, connect, onOutput, onLost }: Following): TerminalLink {
  const unsent: ToTerminal[] = [];
  let socket: Socket | undefined;
  let size: ToTerminal | undefined;
  let attached = false;
  let closed = false;
  let pause = RETRY_MS.first;

  const send = (message: ToTerminal) => (attached ? socket?.send(JSON.stringify(message)) : unsent.push(message));

  async function attach(): TerminalLink['ended'] {
    const { path } = await client.call('POST /tasks/:id/terminal/tickets', { params: { id }, body: { kind } });
    if (closed) return undefined;
    socket = connect(path);
    return new Promise((resolve) => {
      socket?.addEventListener('error', () => {});
      socket?.addEventListener('close', () => resolve(undefined));
      socket?.addEventListener('message', ({ data }) => {
        const message = JSON.parse(String(data)) as FromTerminal;
        if (closed) return;
        if (message.type === 'ended') return resolve({ exitCode: message.exitCode });
        onOutput(message.data, message.replay);
        if (attached) return;
        attached = true;
        pause = RETRY_MS.first;
        for (const waiting of [...(size ? [size] : []), ...unsent.splice(0)]) send(waiting);
      });
    });
  }

  async function follow(): TerminalLink['ended'] {
    while (!closed) {
      const ended = await attach().catch((error: unknown) => {
        if (error instanceof Failure && error.status < 500) throw error;
        return undefined;
      });
      attached = false;
      if (ended || closed) return ended;
      await onLost?.();
      await new Promise((resolve) => setTimeout(resolve, pause));
      pause = Math.min(pause * 2, RETRY_MS.most);
    }
    return undefined;
  }

  return {
    ended: follow(),
    write(text) {
      for (const data of text.match(INPUT_PIECES) ?? []) send({ type: 'input', data });
    },
    resize({ cols, rows }) {
      size = { type: 'resize', cols: Math.min(cols, 1000), rows: Math.min(rows, 1000) };
      if (attached) send(size);
    },
    close() {
      closed = true;
      socket?.close();
    },
  };
}
