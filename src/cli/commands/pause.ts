import type { Command } from 'commander';
import type { ProviderPause } from '../../contracts/auto.ts';
import { handle } from '../context.ts';
import { pauseLines } from '../views/auto.ts';

const describe = (pauses: ProviderPause[]) => pauseLines(pauses).join('\n') || 'No provider is paused.';

export function pauseCommands(provider: Command): void {
  provider
    .command('pause <name>')
    .description("hold a provider's tasks; runs under way go on")
    .action(
      handle(async (context, _, name: string) =>
        context.print(await context.call('POST /providers/:name/pause', { params: { name } }), describe),
      ),
    );
  provider
    .command('resume <name>')
    .description("end a provider's pause, whatever its cause")
    .action(
      handle(async (context, _, name: string) =>
        context.print(await context.call('POST /providers/:name/resume', { params: { name } }), describe),
      ),
    );
}
