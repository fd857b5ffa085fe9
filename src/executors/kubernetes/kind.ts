import { CAPACITY, type ExecutorKind, type Format, IMAGE, PASS_ENV } from '../kind.ts';
import { kubernetesExecutor } from './executor.ts';
import type { KubernetesSettings } from './pod.ts';

const QUANTITY: Format = {
  pattern: /^\d+(\.\d+)?(m|[kMGT]|[KMGT]i)?$/,
  advice: 'use a quantity such as 2, 500m or 4Gi',
};
const OBJECT_NAME: Format = {
  pattern: /^[a-z0-9]([-.a-z0-9]{0,251}[a-z0-9])?$/,
  advice: 'use lower-case letters, digits and -',
};

export const kubernetes: ExecutorKind<KubernetesSettings> = {
  kind: 'kubernetes',
  label: 'Kubernetes',
  adding: 'one pod for each task',
  settings: [
    IMAGE,
    {
      key: 'context',
      type: 'text',
      option: '--context <name>',
      label: 'Context',
      byDefault: 'the current one',
      locates: true,
    },
    {
      key: 'namespace',
      type: 'text',
      option: '--namespace <name>',
      label: 'Namespace',
      byDefault: 'that of the context',
      format: OBJECT_NAME,
      locates: true,
    },
    PASS_ENV,
    CAPACITY,
    {
      key: 'cpu',
      type: 'text',
      option: '--cpu <quantity>',
      label: 'CPU',
      hint: 'Requested for each pod, such as 2 or 500m.',
      format: QUANTITY,
      advanced: true,
    },
    {
      key: 'memory',
      type: 'text',
      option: '--memory <quantity>',
      label: 'Memory',
      hint: 'The request and the limit of each pod, such as 8Gi.',
      format: QUANTITY,
      advanced: true,
    },
    {
      key: 'nodeSelector',
      type: 'labels',
      option: '--node-selector <label=value>',
      label: 'Node selector',
      example: 'pool=agents',
      advanced: true,
    },
    {
      key: 'secrets',
      type: 'list',
      option: '--secret <name>',
      label: 'Secrets',
      hint: 'Their keys become variables in the pod.',
      format: OBJECT_NAME,
      advanced: true,
    },
    {
      key: 'pullSecrets',
      type: 'list',
      option: '--pull-secret <name>',
      label: 'Image pull Secrets',
      format: OBJECT_NAME,
      advanced: true,
    },
  ],
  address({ image, context, namespace }) {
    const cluster = [context, namespace].filter(Boolean).join('/');
    return cluster ? `${image} in ${cluster}` : image;
  },
  create: kubernetesExecutor,
};
