import { spawn } from 'node:child_process';
import { closeSync, createReadStream, existsSync, fstatSync, mkdirSync, openSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { errors } from '../contracts/catalog/errors.ts';
import type { ErrorInfo } from '../contracts/errors.ts';
import { Failure, messageOf } from '../contracts/failure.ts';
import { homePaths, readServerFile, type ServerFile } from '../platform/home.ts';
import { localClient } from './local-client.ts';

const PROBE_MS = 5000;
const START_MS = 60_000;
const POLL_MS = 25;
/** How long another command's server gets to come up, or an ending one to go, before we start one again. */
const RIVAL_MS = 2000;
/** How long a server that ended on a signal may be in the first half of a restart. */
const SUCCESSOR_MS = 10_000;

/** The server of this data folder, if it answers. After a kill, another program may have the port in server.json. */
export async function findServer(home: string): Promise<ServerFile | undefined> {
  const file = readServerFile(home);
  if (!file) return undefined;
  try {
    const { pid } = await localClient(file).call('GET /system', { signal: AbortSignal.timeout(PROBE_MS) });
    return pid === file.pid ? file : undefined;
  } catch {
    return undefined;
  }
}

export async function findOrStartServer(home: string): Promise<ServerFile> {
  const deadline = Date.now() + START_MS;
  let attempt: Attempt | undefined;
  while (Date.now() < deadline) {
    const server = await findServer(home);
    if (server) return server;
    const ended = attempt?.ended;
    if (ended && ended.cause.code !== 'SERVER_ALREADY_RUNNING') throw new Failure(ended.cause);
    if (!attempt || (ended && Date.now() - ended.at > RIVAL_MS)) attempt = startDetached(home);
    await sleep(POLL_MS);
  }
  throw errors.serverNotStarted(START_MS / 1000, attempt?.ended?.cause.message ?? '', homePaths(home).serverLog);
}

/** A server that was killed is started again. One that was shut down, and so removed its file, was meant to end. */
export async function findServerAgain(home: string): Promise<ServerFile> {
  for (let waited = 0; !readServerFile(home); waited += POLL_MS) {
    if (waited > SUCCESSOR_MS || existsSync(homePaths(home).shutDown)) throw errors.serverShutDown();
    await sleep(POLL_MS);
  }
  return findOrStartServer(home);
}

interface Attempt {
  ended?: { at: number; cause: ErrorInfo };
}

function startDetached(home: string): Attempt {
  const attempt: Attempt = {};
  const log = openLog(home);
  const start = fstatSync(log).size;
  const child = spawn(process.execPath, [process.argv[1] ?? '', 'serve', '--no-open', '--json'], {
    cwd: home,
    env: { ...process.env, SIGNALBOX_HOME: home },
    detached: true,
    windowsHide: true,
    stdio: ['ignore', log, log],
  });
  closeSync(log);
  const end = async (problem = '') => {
    const { serverLog } = homePaths(home);
    const written = await text(createReadStream(serverLog, { start })).catch(() => '');
    attempt.ended = { cause: causeIn(written + problem, serverLog), at: Date.now() };
  };
  child.once('error', (error) => end(error.message));
  child.once('exit', () => end());
  child.unref();
  return attempt;
}

function openLog(home: string): number {
  const { logs, serverLog } = homePaths(home);
  try {
    mkdirSync(logs, { recursive: true, mode: 0o700 });
    return openSync(serverLog, 'a', 0o600);
  } catch (error) {
    throw errors.homeNotWritable(home, messageOf(error));
  }
}

/** `serve --json` reports its refusal in a line of the log. A crash leaves only text. */
function causeIn(written: string, logPath: string): ErrorInfo {
  const lines = written.trimEnd().split('\n');
  const refused = lines.findLast((line) => /^\{"error":.*\}$/.test(line));
  const suggestion = `Its log is ${logPath}.`;
  if (refused) return { suggestion, ...(JSON.parse(refused) as { error: ErrorInfo }).error };
  const output = lines.slice(-20).join('\n');
  return { code: 'SERVER_NOT_STARTED', message: 'The server could not start.', output, suggestion, retryable: true };
}
