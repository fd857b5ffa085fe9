import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** A path in the build. This file is two folders below the package's root, as source and when bundled. */
export function distPath(...parts: string[]): string {
  return join(fileURLToPath(new URL('../../dist', import.meta.url)), ...parts);
}
