import { readFile } from 'node:fs/promises';
import { extname } from 'node:path';
import { getMimeType } from 'hono/utils/mime';
import { distPath } from '../platform/package-paths.ts';

const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self' 'unsafe-inline'",
  "img-src 'self' data: blob:",
  "font-src 'self'",
  "connect-src 'self'",
  "worker-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join('; ');

/** The only shape that the build's file names have. Nothing else is looked for on disk. */
const BUILT_FILE = /^\/(assets\/)?\w[\w.-]*\.\w+$/;

/** The built web app. A path that is not one of its files is one of its screens. */
export async function webApp(path: string): Promise<Response> {
  const file = BUILT_FILE.test(path) ? path : extname(path) ? undefined : '/index.html';
  const content = file && (await readFile(distPath('web', file)).catch(() => undefined));
  if (!file || !content) return new Response('Not found.', { status: 404 });
  return new Response(new Uint8Array(content), {
    headers: {
      'content-type': getMimeType(file) ?? 'application/octet-stream',
      'cache-control': file.startsWith('/assets/') ? 'max-age=31536000, immutable' : 'no-cache',
      'content-security-policy': POLICY,
      'referrer-policy': 'no-referrer',
      'x-content-type-options': 'nosniff',
    },
  });
}
