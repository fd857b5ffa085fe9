import type { ExecutorInfo } from './executors.ts';

/** Where an executor runs things, in a few words. */
export function executorAddress({ kind, host, image, context, namespace }: ExecutorInfo): string {
  if (kind === 'local') return 'This machine';
  if (kind === 'sandbox') return 'This machine, confined to the worktree';
  const cluster = [context, namespace].filter(Boolean).join('/');
  return host ?? `${image}${cluster && ` in ${cluster}`}`;
}
