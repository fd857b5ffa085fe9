import { CAPACITY, type ExecutorKind } from '../kind.ts';
import { localExecutor } from './executor.ts';

export const local: ExecutorKind = {
  kind: 'local',
  label: 'Local',
  settings: [CAPACITY],
  address: () => 'This machine',
  create: (_, { home }) => localExecutor(home),
};
