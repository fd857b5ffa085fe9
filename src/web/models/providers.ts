import { Bot, type LucideIcon, Plug, Terminal } from 'lucide-react';
import type { ProviderInfo } from '../../contracts/providers.ts';
import { useApi } from '../data/api.ts';
import type { Tone } from '../ui/badge.tsx';

const ICONS: Record<string, LucideIcon> = { claude: Bot, cursor: Terminal };
const NONE: ProviderInfo[] = [];

export function useProviders(): ProviderInfo[] {
  return useApi('GET /providers', {}, { staleTime: Number.POSITIVE_INFINITY }).data ?? NONE;
}

export function useProvider(name: string | undefined): ProviderInfo | undefined {
  return useProviders().find((provider) => provider.name === name);
}

export function providerIcon(provider: ProviderInfo | undefined): LucideIcon {
  return ICONS[provider?.kind ?? ''] ?? Plug;
}

/** Claude and Cursor, as opposed to the agents that are reached through ACP. */
export function isFirstParty(provider: ProviderInfo): boolean {
  return provider.kind in ICONS;
}

export function providerHealth({ config, status }: Pick<ProviderInfo, 'config' | 'status'>): {
  label: string;
  tone: Tone;
} {
  if (!config.enabled) return { label: 'Disabled', tone: 'neutral' };
  if (!status) return { label: 'Not checked yet', tone: 'neutral' };
  if (!status.installed) return { label: 'Not installed', tone: 'warning' };
  if (status.auth === 'signed-out') return { label: 'Signed out', tone: 'warning' };
  return status.auth === 'unknown' ? { label: 'Installed', tone: 'neutral' } : { label: 'Ready', tone: 'success' };
}

/** Splits a model string for display only. The server decides where a run goes. */
export function splitModelString(text: string, providers: ProviderInfo[]): { provider?: ProviderInfo; id?: string } {
  const provider = providers.find(({ name }) => text === name || text.startsWith(`${name}:`));
  return provider ? { provider, id: text.slice(provider.name.length + 1) || undefined } : { id: text };
}
