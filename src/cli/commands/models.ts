import type { Command } from 'commander';
import type { ModelList } from '../../contracts/providers.ts';
import { type Context, handle } from '../context.ts';
import { EXIT } from '../exit.ts';
import { examples } from '../help.ts';
import { stdout, table } from '../terminal/output.ts';
import { whileSpinning } from '../terminal/spinner.ts';
import { oneLine } from '../terminal/text.ts';
import { describeError } from '../views/error.ts';

export function modelsCommand(program: Command): void {
  program
    .command('models')
    .description('list the models that a provider offers now')
    .argument('[provider]', 'default: every enabled provider that is installed')
    .addHelpText('after', examples('signalbox models cursor'))
    .action(handle(models));
}

async function models(context: Context, _: unknown, provider?: string): Promise<void> {
  const read = (name: string) =>
    context.call('POST /providers/:name/models', { params: { name }, body: { env: context.env } });
  if (provider) {
    const list = await whileSpinning(`Asking ${provider}`, read(provider));
    if (list.error) process.exitCode = EXIT.failure;
    return context.print(list, describeModels);
  }
  const enabled = (await context.call('GET /providers')).filter(({ config }) => config.enabled);
  const lists = await whileSpinning('Asking the providers', Promise.all(enabled.map(({ name }) => read(name))));
  const installed = lists.filter(({ error }) => !error?.code.endsWith('_NOT_INSTALLED'));
  context.print(
    installed,
    () => installed.map(describeModels).join('\n\n') || 'No provider is installed. See `signalbox doctor`.',
  );
}

function describeModels({ provider, source, models, error }: ModelList): string {
  const rows = models.map(({ id, name, thinking, aliases = [] }) => [
    oneLine(`${provider}:${id}`),
    oneLine(name),
    oneLine([thinking && 'thinking', aliases.length > 0 && `also ${aliases.join(', ')}`].filter(Boolean).join('; ')),
  ]);
  const origin = source === 'built-in' ? 'is built in' : 'was seen earlier';
  return [
    error && describeError(error, stdout.colors),
    rows.length > 0 && source !== 'live' && stdout.colors.yellow(`This list ${origin}, and may be out of date.`),
    rows.length > 0 ? table(['Model', 'Name', 'Notes'], rows) : !error && `${provider} lists no models.`,
  ]
    .filter(Boolean)
    .join('\n');
}
