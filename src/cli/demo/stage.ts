import { cpSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '../../client/client.ts';
import { errors } from '../../contracts/catalog/errors.ts';
import type { Project } from '../../contracts/projects.ts';
import type { Environment } from '../../contracts/values.ts';
import { readServerFile } from '../../platform/home.ts';
import { distPath } from '../../platform/package-paths.ts';
import { ProcessTree } from '../../platform/process-tree.ts';
import { runCommand } from '../../platform/run-command.ts';
import { Context } from '../context.ts';
import { localClient } from '../local-client.ts';

export const AGENT = 'scripted';
/** All that the demo takes from the user's environment: no key and no login is among them. */
const KEPT_VARIABLES = /^(LANG|LC_ALL|SystemRoot|ComSpec|PATHEXT)$/i;
const GIT_CONFIG = '[user]\n\tname = Signalbox demo\n\temail = demo@example.invalid\n';

const example = (name: string) => distPath('..', 'examples', name);

/** A temporary folder with its own home, repository and server. Commands that get it can reach nothing of the user's. */
export class Stage extends Context {
  readonly folder = realpathSync(mkdtempSync(join(tmpdir(), 'signalbox-demo-')));
  readonly repository = join(this.folder, 'timetable');
  override readonly home = join(this.folder, 'data');
  override readonly env: Environment = {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => KEPT_VARIABLES.test(name))),
    PATH: [dirname(process.execPath), process.env.PATH].join(delimiter),
    HOME: this.folder,
    USERPROFILE: this.folder,
    GIT_CONFIG_NOSYSTEM: '1',
    SIGNALBOX_HOME: this.home,
  };
  readonly #processes = new ProcessTree();
  readonly #client = localClient({ url: '' });

  override async client(): Promise<Client> {
    return this.#client;
  }

  override async reconnect(): Promise<void> {
    throw errors.demoServerGone();
  }

  async build(pauseMs: number): Promise<Project> {
    await this.#createRepository();
    await this.#startServer();
    for (const { name } of await this.call('GET /providers')) {
      // With a path that leads nowhere, not even the settings page can start a real agent to ask for its version.
      const body = { enabled: false, path: join(this.folder, 'not-in-the-demo') };
      await this.call('PUT /setup/:name-config', { params: { name }, body });
    }
    const command = [process.execPath, example('scripted-agent.mjs'), String(pauseMs)];
    await this.call('POST /providers', { body: { name: AGENT, command } });
    await this.call('PATCH /settings', { body: { setupWizard: 'skipped' } });
    return this.project(this.repository);
  }

  /** Ends the server with all that descends from it, and deletes the folder. */
  async remove(): Promise<void> {
    await this.#processes.close();
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 });
  }

  async git(...args: string[]): Promise<string> {
    const { exitCode, stdout, stderr } = await runCommand('git', args, { cwd: this.repository, env: this.env }).catch(
      () => Promise.reject(errors.gitNotInstalled()),
    );
    if (exitCode !== 0) throw errors.gitFailed(args[0], stderr);
    return stdout.trimEnd();
  }

  async #createRepository(): Promise<void> {
    mkdirSync(this.repository);
    cpSync(example('timetable'), this.repository, { recursive: true });
    writeFileSync(join(this.folder, '.gitconfig'), GIT_CONFIG);
    await this.git('init', '--initial-branch=main');
    await this.git('add', '.');
    await this.git('commit', '--message', 'Print the departure board');
  }

  async #startServer(): Promise<void> {
    const args = [distPath('cli', 'signalbox.mjs'), 'serve', '--port', '0', '--no-open'];
    const server = this.#processes.spawn(process.execPath, args, { cwd: this.folder, env: this.env });
    let output = '';
    server.stdout.resume();
    server.stderr.on('data', (chunk: Buffer) => {
      output += chunk;
    });
    for (; server.exitCode === null && server.signalCode === null; await sleep(25)) {
      const connection = readServerFile(this.home);
      if (connection) return void Object.assign(this.#client, { connection });
    }
    throw errors.demoNotStarted(output);
  }
}
