import { once } from 'node:events';
import type { Client } from '../client/client.ts';
import { within } from '../platform/async.ts';

/** A link that signs a browser in, once. */
export async function signInLink(client: Client, path: string, origin = client.connection.url): Promise<string> {
  const { code } = await client.call('POST /auth/codes');
  return `${origin}${path}#code=${encodeURIComponent(code)}`;
}

/** Failing is no error: the link is always printed too. */
export async function openBrowser(link: string): Promise<void> {
  const { DISPLAY, WAYLAND_DISPLAY, WSL_DISTRO_NAME, BROWSER } = process.env;
  if (process.platform === 'linux' && !(DISPLAY || WAYLAND_DISPLAY || WSL_DISTRO_NAME || BROWSER)) return;
  try {
    const { default: open } = await import('open');
    // On Windows, the launcher is lost if we exit before it has run.
    await within(1000, once(await open(link), 'exit'));
  } catch {}
}
