import type { InstallationStatus, ProviderInfo } from '../../contracts/providers.ts';
import { facts, stdout, table } from '../terminal/output.ts';
import { columns, indent, oneLine } from '../terminal/text.ts';

/** Enough for a version and whether it is signed in. `provider show` has the rest. */
const LEAST_STATUS_WIDTH = 32;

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
  const headings = ['Name', 'Agent', 'Default model'];
  const named = ({ name, label, config }: ProviderInfo) => [name, oneLine(label), oneLine(config.defaultModel ?? '-')];
  const state = ({ config, status }: ProviderInfo) =>
    config.enabled ? (status ? describeInstallation(status) : 'not checked') : 'disabled';
  const taken = columns([[...headings, '|'], ...providers.map(named)]).indexOf('|');
  const room = Math.max(LEAST_STATUS_WIDTH, stdout.width - taken);
  return table(
    [...headings, 'Status'],
    providers.map((provider) => [...named(provider), oneLine(state(provider), room)]),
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
