import { CAPACITY, type ExecutorKind } from '../kind.ts';
import { sandboxExecutor } from './executor.ts';

export const sandbox: ExecutorKind = {
  kind: 'sandbox',
  label: 'Sandbox',
  settings: [CAPACITY],
  address: () => 'This machine, confined to the worktree',
  create: (_, context) => sandboxExecutor(context),
};
