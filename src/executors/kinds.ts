import { container } from './container/kind.ts';
import type { ExecutorKind } from './kind.ts';
import { kubernetes } from './kubernetes/kind.ts';
import { local } from './local/kind.ts';
import { sandbox } from './sandbox/kind.ts';
import { ssh } from './ssh/kind.ts';

export const EXECUTOR_KINDS: ExecutorKind[] = [local, sandbox, ssh, container, kubernetes];
