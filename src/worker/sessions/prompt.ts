import { createHash } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { RunJob } from '../../contracts/worker-jobs.ts';
import type { ExecuteOptions } from '../../providers/provider.ts';
import type { LiveSession } from './sessions.ts';

/** The user's message, led by whatever a new session could not be told another way. */
export function composePrompt({ prompt, handOver, options }: RunJob, { hasContext, provider }: LiveSession): string {
  if (hasContext) return prompt;
  const instructions = provider.capabilities.systemPrompt ? undefined : options.instructions;
  return [instructions, handOver, prompt].filter(Boolean).join('\n\n');
}

export function saveImages({ images }: RunJob, { stateDir }: LiveSession): ExecuteOptions['images'] {
  if (images.length === 0) return undefined;
  mkdirSync(join(stateDir, 'images'), { recursive: true });
  return images.map((image) => {
    const name = createHash('sha256').update(image.data).digest('hex').slice(0, 16);
    const path = join(stateDir, 'images', `${name}.${image.mediaType.slice('image/'.length)}`);
    writeFileSync(path, image.data, 'base64');
    return { ...image, path };
  });
}
