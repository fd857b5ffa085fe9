import type { InstallationStatus, ProviderInfo } from '../../contracts/providers.ts';
import { facts, stdout, table } from '../terminal/output.ts';
import { indent, oneLine } from '../terminal/text.ts';

export function describeInstallation({ installed, version, auth, authMethod, account }: InstallationStatus): string {
  if (!installed) return 'not installed';
  const signIn = {
    'signed-in': `signed in${authMethod === 'api-key' ? ' with an API key' : ''}${account ? ` as ${account}` : ''}`,
    'signed-out': 'signed out',
    unknown: 'sign-in could not be verified',
  };
  return oneLine(`${version ?? 'installed'}, ${signIn[auth]}`);
}

export function providerTable(providers: ProviderInfo[]): string {
  return table(
    ['Name', 'Agent', 'Default model', 'Status'],
    providers.map(({ name, label, config, status }) => [
      name,
      oneLine(label),
      oneLine(config.defaultModel ?? '-'),
      config.enabled ? (status ? describeInstallation(status) : 'not checked') : 'disabled',
    ]),
  );
}

export function providerDetails({ name, config, status, command, keyVariable, capabilities }: ProviderInfo): string {
  const text = (value?: string) => value && oneLine(value);
  const details = facts({
    Status: status && describeInstallation(status),
    Problem: text(status?.problem),
    Searched: text(status?.searched?.join(', ')),
    Fix: text(status?.fix),
    Command: text(command?.join(' ')),
    Path: text(config.path ?? status?.path),
    'Default model': text(config.defaultModel) ?? "the agent's own",
    'Enabled models': text(config.enabledModels.join(', ')) || 'all',
    'Extra models': text(config.extraModels.join(', ')),
    'In auto mode': config.concurrency !== undefined && `${config.concurrency} at a time`,
    'API key': config.hasApiKey ? text(`stored${keyVariable ? `, given as ${keyVariable}` : ''}`) : 'none stored',
    'Isolated config': capabilities.modelSelection === 'at-launch' && (config.isolateConfig ? 'yes' : 'no'),
  });
  return `${stdout.colors.bold(name)}  ${config.enabled ? 'enabled' : 'disabled'}\n${indent(details)}`;
}
