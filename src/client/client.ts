import type {
  BodyOf,
  JsonRouteKey,
  ParamsOf,
  QueryOf,
  ResponseOf,
  RouteKey,
  StreamRouteKey,
} from '../contracts/api/index.ts';
import { clientErrors } from '../contracts/catalog/client-errors.ts';
import type { ErrorInfo } from '../contracts/errors.ts';
import { Failure } from '../contracts/failure.ts';

export interface Connection {
  /** The server's origin. Empty in the web app, which is served by it. */
  url: string;
  token?: string;
}

type Part<Name extends string, Value> = [Value] extends [undefined]
  ? unknown
  : Record<string, never> extends Value
    ? { [Key in Name]?: Value }
    : { [Key in Name]: Value };

export type CallOptions<Key extends RouteKey> = ([keyof ParamsOf<Key>] extends [never]
  ? unknown
  : { params: ParamsOf<Key> }) &
  Part<'query', QueryOf<Key>> &
  Part<'body', BodyOf<Key>> & { signal?: AbortSignal };

type CallArguments<Key extends RouteKey> =
  Record<never, never> extends CallOptions<Key> ? [options?: CallOptions<Key>] : [options: CallOptions<Key>];

interface AnyOptions {
  params?: Record<string, string>;
  query?: Record<string, unknown>;
  body?: unknown;
  signal?: AbortSignal;
}

/** The part of `fetch` that a client uses. */
export type Send = (
  url: string,
  request: { method?: string; headers: Record<string, string>; body?: string; signal?: AbortSignal },
) => Promise<Response>;

export const SERVER_UNREACHABLE = 'SERVER_UNREACHABLE';

/** The one way to the API. A refusal is thrown as a `Failure`. */
export class Client {
  /** Replaced when the server comes back at another address. */
  connection: Connection;

  readonly #headers: Record<string, string>;
  readonly #fetch: Send;

  constructor(connection: Connection, headers: Record<string, string> = {}, send: Send = (...args) => fetch(...args)) {
    this.connection = connection;
    this.#headers = headers;
    this.#fetch = send;
  }

  async call<Key extends JsonRouteKey>(key: Key, ...[options]: CallArguments<Key>): Promise<ResponseOf<Key>> {
    const response = await this.#send(key, options as AnyOptions | undefined);
    return (await response.json()) as ResponseOf<Key>;
  }

  /** For routes that stream their reply. */
  open<Key extends StreamRouteKey>(key: Key, ...[options]: CallArguments<Key>): Promise<Response> {
    return this.#send(key, options as AnyOptions | undefined);
  }

  async #send(key: RouteKey, { params = {}, query = {}, body, signal }: AnyOptions = {}): Promise<Response> {
    const { url, token } = this.connection;
    const [method, pattern = ''] = key.split(' ');
    const path = pattern.replace(/:(\w+)/g, (_, name: string) => segment(name, params[name]));
    const search = new URLSearchParams(
      Object.entries(query).flatMap(([name, value]): [string, string][] =>
        value === undefined ? [] : [[name, String(value)]],
      ),
    ).toString();
    const headers = { ...this.#headers };
    if (token) headers.authorization = `Bearer ${token}`;
    if (body !== undefined) headers['content-type'] = 'application/json';

    const response = await this.#fetch(`${url}/api${path}${search && `?${search}`}`, {
      method,
      headers,
      body: body === undefined ? undefined : JSON.stringify(body),
      signal,
    }).catch(() => {
      throw signal?.aborted ? signal.reason : clientErrors.serverUnreachable();
    });
    if (response.ok) return response;
    const refusal = (await response.json().catch(() => undefined)) as { error?: ErrorInfo } | undefined;
    throw refusal?.error ? new Failure(refusal.error, response.status) : clientErrors.serverUnreachable();
  }
}

/** These values would lead to another route. An empty one comes from a script's unset variable. */
function segment(name: string, value = ''): string {
  if (!/^\.{0,2}$/.test(value)) return encodeURIComponent(value);
  throw clientErrors.invalidRequest(value ? `${value} is not a valid ${name}.` : `The ${name} is empty.`);
}
