import { resolve } from 'node:path';
import type { Command } from 'commander';
import { type Client, SERVER_UNREACHABLE } from '../client/client.ts';
import { Failure } from '../contracts/failure.ts';
import type { Project } from '../contracts/projects.ts';
import { AGENT_HEADER, AGENT_VARIABLE } from '../contracts/task-access.ts';
import type { Environment } from '../contracts/values.ts';
import { signalboxHome } from '../platform/home.ts';
import { findOrStartServer, findServerAgain } from './connect.ts';
import { localClient } from './local-client.ts';
import { stderr, stdout } from './terminal/output.ts';

const RECONNECTS = 5;

/** What every command needs. Nothing is started until it is asked for. */
export class Context {
  readonly json: boolean;
  readonly home = signalboxHome();
  /** The caller's whole environment, for the jobs that a request starts. */
  readonly env = callerEnvironment();
  readonly #projectPath: string | undefined;
  #client: Client | undefined;

  constructor({ json, project }: { json?: boolean; project?: string }) {
    this.json = json === true;
    this.#projectPath = project;
  }

  /** Whether a person is there to be asked. */
  get interactive(): boolean {
    return !this.json && process.stdin.isTTY === true && process.stdout.isTTY === true;
  }

  /** Starts the server if none answers. */
  async client(): Promise<Client> {
    const agentOf = this.env[AGENT_VARIABLE];
    this.#client ??= localClient(await findOrStartServer(this.home), agentOf ? { [AGENT_HEADER]: agentOf } : {});
    return this.#client;
  }

  readonly call: Client['call'] = async (key, ...options) => (await this.client()).call(key, ...options);

  async reconnect(): Promise<void> {
    (await this.client()).connection = await findServerAgain(this.home);
  }

  /** For requests that are safe to repeat: if the server has gone, starts it and asks again. */
  async persist<Value>(request: () => Promise<Value>): Promise<Value> {
    for (let attempt = 0; ; attempt++) {
      try {
        return await request();
      } catch (error) {
        // A new server has a new token.
        const gone = error instanceof Failure && [SERVER_UNREACHABLE, 'UNAUTHORIZED'].includes(error.info.code);
        if (!gone || attempt === RECONNECTS) throw error;
        await this.reconnect();
      }
    }
  }

  /** The folder of --project, or the current one. */
  get projectFolder(): string {
    return resolve(this.#projectPath ?? '.');
  }

  /** The repository of --project or of the current folder, added if it is new. */
  project(path = this.projectFolder): Promise<Project> {
    return this.persist(() => this.call('POST /projects', { body: { path: resolve(path), env: this.env } }));
  }

  /** Prints a command's one result: the value with --json, otherwise its description. */
  print<Value>(value: Value, describe: (value: Value) => string): void {
    if (this.json) stdout.json(value);
    else stdout.line(describe(value));
  }

  /** A remark that is not part of the result. */
  note(text: string): void {
    stdout.endLine();
    stderr.line(stderr.colors.dim(text));
  }
}

function callerEnvironment(): Environment {
  // Windows keeps variables such as `=C:`, which no job can be given.
  const usable = (entry: [string, string | undefined]): entry is [string, string] =>
    entry[1] !== undefined && /^[^=]+$/.test(entry[0]);
  return Object.fromEntries(Object.entries(process.env).filter(usable));
}

/** Adapts a handler for `.action()`: it gets the context, the options, and then the command's arguments. */
export function handle<Options, Arguments extends unknown[]>(
  handler: (context: Context, options: Options, ...args: Arguments) => Promise<void> | void,
) {
  return function (this: Command) {
    const options = this.optsWithGlobals();
    return handler(new Context(options), options as Options, ...(this.processedArgs as Arguments));
  };
}
