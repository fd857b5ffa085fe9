import type { Command } from 'commander';
import type { Settings } from '../../contracts/settings.ts';
import { type Context, handle } from '../context.ts';
import { examples } from '../help.ts';
import { describeValue, settingChange, settingKey } from '../setting-values.ts';
import { table } from '../terminal/output.ts';

// Loaded on demand: other commands start faster without the schema library.
const loadShape = async () => (await import('../../contracts/settings.ts')).Settings.shape;

export function settingsCommand(program: Command): void {
  const settings = program
    .command('settings')
    .description('show and change the settings that all projects share')
    .addHelpText('after', examples('signalbox settings', 'signalbox settings set silenceTimeoutSeconds 7200'));

  settings
    .command('show', { isDefault: true })
    .alias('list')
    .description('show the settings')
    .action(handle(async (context) => show(context, await context.call('GET /settings'))));

  settings
    .command('set <key> <value>')
    .description('change a setting')
    .action(
      handle(async (context, _, key: string, value: string) => {
        const body = settingChange(await loadShape(), key, value);
        await show(context, await context.call('PATCH /settings', { body }));
      }),
    );

  settings
    .command('unset <key>')
    .description("restore a setting's default")
    .action(
      handle(async (context, _, key: string) => {
        const body = { [settingKey(await loadShape(), key)]: null };
        await show(context, await context.call('PATCH /settings', { body }));
      }),
    );
}

async function show(context: Context, settings: Settings): Promise<void> {
  const keys = Object.keys(await loadShape()) as (keyof Settings)[];
  const rows = keys.map((key) => [key, describeValue(settings[key])]);
  context.print(settings, () => table(['Setting', 'Value'], rows));
}
