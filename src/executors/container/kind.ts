import { CAPACITY, type ExecutorKind, IMAGE, PASS_ENV } from '../kind.ts';
import { type ContainerSettings, containerExecutor } from './executor.ts';

export const container: ExecutorKind<ContainerSettings> = {
  kind: 'container',
  label: 'Container',
  adding: 'one Docker or Podman container for each task',
  settings: [
    IMAGE,
    PASS_ENV,
    CAPACITY,
    {
      key: 'engine',
      type: 'text',
      option: '--engine <program>',
      label: 'Engine',
      choices: ['docker', 'podman'],
      byDefault: 'the first installed',
      advanced: true,
      locates: true,
    },
    {
      key: 'runArgs',
      type: 'arguments',
      option: '--run-arg <argument>',
      label: 'Arguments for run',
      example: '--memory=8g --cpus=4',
      advanced: true,
    },
  ],
  address: ({ image }) => image,
  create: containerExecutor,
};
