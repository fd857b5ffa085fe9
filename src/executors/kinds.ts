import type { ExecutorSettings } from '../contracts/executors.ts';
import { containerExecutor } from './container.ts';
import type { Executor, ExecutorContext } from './executor.ts';
import { kubernetesExecutor } from './kubernetes/index.ts';
import { localExecutor } from './local.ts';
import { sandboxExecutor } from './sandbox/index.ts';
import { sshExecutor } from './ssh.ts';

export function createExecutor(settings: ExecutorSettings, context: ExecutorContext): Executor {
  if (settings.kind === 'sandbox') return sandboxExecutor(context);
  if (settings.kind === 'ssh') return sshExecutor(settings, context);
  if (settings.kind === 'container') return containerExecutor(settings, context);
  if (settings.kind === 'kubernetes') return kubernetesExecutor(settings, context);
  return localExecutor(context.home);
}
