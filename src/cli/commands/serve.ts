import { type Command, InvalidArgumentError } from 'commander';
import { deferred, onAbort } from '../../platform/async.ts';
import { onRemoved } from '../../platform/files.ts';
import { homePaths } from '../../platform/home.ts';
import { openBrowser, signInLink } from '../browser.ts';
import { type Context, handle } from '../context.ts';
import { catchInterrupt, EXIT } from '../exit.ts';
import { examples } from '../help.ts';
import { localClient } from '../local-client.ts';
import { outliveClosedPipe, stdout } from '../terminal/output.ts';

export function serveCommand(program: Command): void {
  program
    .command('serve')
    .description('run the server in the foreground')
    .option('--port <n>', 'the port; 0 picks a free one (default: the one used last)', port)
    .option('--host <address>', 'the address to listen on (default: this machine only)')
    .option('--no-open', 'do not open the browser')
    .addHelpText('after', examples('signalbox serve --port 8080 --no-open'))
    .action(handle(serve));
}

function port(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError('Use a number from 0 to 65535.');
  return Number(text);
}

async function serve(context: Context, options: { port?: number; host?: string; open: boolean }): Promise<void> {
  outliveClosedPipe();
  const signalled = deferred();
  const interrupt = catchInterrupt();
  onAbort(interrupt, signalled.resolve);
  for (const signal of ['SIGTERM', 'SIGHUP']) process.once(signal, () => signalled.resolve());

  const { startServer } = await import('../../server/start-server.ts');
  const server = await startServer({ home: context.home, host: options.host, port: options.port });
  // Without its data folder no command could find this server, which would go on starting and merging tasks.
  onRemoved(homePaths(context.home).serverLock, signalled.resolve);
  const client = localClient({ url: server.url, token: server.token });
  context.print({ url: server.url, pid: process.pid }, ({ url }) => `Signalbox is listening on ${url}`);
  // A link signs a browser in, so it is kept out of logs.
  if (options.open || stdout.isTerminal) {
    const link = await signInLink(client, '/');
    if (!context.json) stdout.line(`Open ${stdout.colors.cyan(link)}`);
    if (options.open) void openBrowser(link);
  } else if (!context.json) {
    stdout.line('Run `signalbox` in a repository to open its board.');
  }

  await Promise.race([server.closed, signalled.promise.then(() => server.close())]);
  if (interrupt.aborted) process.exitCode = EXIT.interrupted;
}
