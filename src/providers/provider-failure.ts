import type { ErrorInfo, ProviderErrorKind } from '../contracts/errors.ts';
import { Failure } from '../contracts/failure.ts';

/** Trying again unchanged can help with these. The others need something fixed first. */
const RETRYABLE: ReadonlySet<ProviderErrorKind> = new Set([
  'RATE_LIMITED',
  'NETWORK_ERROR',
  'PROCESS_CRASHED',
  'TIMEOUT',
  'UNKNOWN_ERROR',
]);

export function providerErrorCode(provider: string, kind: ProviderErrorKind): string {
  return `${provider.toUpperCase().replaceAll('-', '_')}_${kind}`;
}

export function providerFailure(
  provider: string,
  kind: ProviderErrorKind,
  details: Pick<ErrorInfo, 'message' | 'resetsAt'> & { suggestion: string },
): Failure {
  return new Failure({ code: providerErrorCode(provider, kind), ...details, provider, retryable: RETRYABLE.has(kind) });
}
