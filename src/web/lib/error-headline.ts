import type { ErrorInfo } from '../../contracts/errors.ts';

const PHRASES = [
  ['_NOT_INSTALLED', 'is not installed'],
  ['_NOT_AUTHENTICATED', 'is not signed in'],
] as const;

/** A short form, for the errors whose message is mostly paths or an agent's own words. */
export function errorHeadline({ code, provider }: ErrorInfo): string | undefined {
  const phrase = PHRASES.find(([ending]) => code.endsWith(ending))?.[1];
  return provider && phrase && `${provider.charAt(0).toUpperCase()}${provider.slice(1)} ${phrase}`;
}
