import { Failure } from '../../contracts/failure.ts';
import { stored } from '../lib/stored.ts';
import { api, queryClient } from './api.ts';
import { applyChanges } from './changes.ts';
import { connection, subscribe } from './stream.ts';

export const token = stored('token', '');

export type Entry = 'signed-in' | 'signed-out' | 'link-used';

export function codeInAddress(): string | null {
  return new URLSearchParams(location.hash.slice(1)).get('code');
}

function unlessRefused(error: unknown): undefined {
  if (!(error instanceof Failure) || error.status >= 500) throw error;
}

/** Trades the one-time code in the address, if there is one, and starts following changes. */
export async function signIn(): Promise<Entry> {
  const code = codeInAddress();
  if (code) {
    const granted = await api.call('POST /auth/exchange', { body: { code } }).catch(unlessRefused);
    history.replaceState(history.state, '', location.pathname + location.search);
    if (granted) token.set(granted.token);
  }
  api.connection = { url: '', token: token.get() };
  const system = token.get() ? await api.call('GET /system').catch(unlessRefused) : undefined;
  if (!system) return code ? 'link-used' : 'signed-out';

  subscribe({ after: system.head }, applyChanges);
  let previous = connection.get();
  connection.subscribe(() => {
    // Reads that failed while the server was away are tried again.
    if (previous === 'lost' && connection.get() === 'connected') void queryClient.invalidateQueries();
    previous = connection.get();
  });
  return 'signed-in';
}
