import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import { errors } from '../../contracts/catalog/errors.ts';
import { counted } from '../../contracts/text.ts';
import { readServerFile } from '../../platform/home.ts';
import { findServer } from '../connect.ts';
import { type Context, handle } from '../context.ts';
import { localClient } from '../local-client.ts';

const END_MS = 30_000;

export function shutdownCommand(program: Command): void {
  program
    .command('shutdown')
    .description('end the server; runs go on without it')
    .option('--stop-runs', 'stop every run first')
    .action(handle(shutDown));
}

async function shutDown(context: Context, { stopRuns }: { stopRuns?: boolean }): Promise<void> {
  const running = await findServer(context.home);
  if (!running && !stopRuns) {
    return context.print({ wasRunning: false, stopped: 0, stillRunning: 0 }, () => 'No server is running.');
  }
  // Runs outlive the server, so stopping them may take a new one.
  const client = running ? localClient(running) : await context.client();
  const pid = readServerFile(context.home)?.pid;
  const result = await client.call('POST /shutdown', { body: { stopRuns } });

  const deadline = Date.now() + END_MS;
  while (pid !== undefined && readServerFile(context.home)?.pid === pid) {
    if (Date.now() > deadline) throw errors.serverStillRunning(pid);
    await sleep(20);
  }
  context.print({ wasRunning: running !== undefined, ...result }, ({ stopped, stillRunning }) =>
    [
      'The server has ended.',
      stopped > 0 && `Stopped ${counted(stopped, 'run')}.`,
      stillRunning > 0 && `${counted(stillRunning, 'run')} will go on; \`signalbox shutdown --stop-runs\` stops them.`,
    ]
      .filter(Boolean)
      .join(' '),
  );
}
