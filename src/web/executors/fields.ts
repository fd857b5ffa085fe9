import { join, split } from 'shlex';
import type { ExecutorChange, ExecutorInfo } from '../../contracts/executors.ts';
import { splitList } from '../lib/format.ts';

type Kind = ExecutorInfo['kind'];

export const KIND_LABELS: Record<Kind, string> = {
  local: 'Local',
  sandbox: 'Sandbox',
  ssh: 'SSH host',
  container: 'Container',
  kubernetes: 'Kubernetes',
};

export interface ExecutorField {
  key: keyof ExecutorChange;
  label: string;
  kinds: Kind[];
  hint?: string;
  placeholder?: string;
  required?: boolean;
  /** Shown without opening "More settings". */
  usual?: boolean;
  /** For a setting that is not plain text. */
  parse?(text: string): unknown;
  show?(executor: ExecutorInfo): string;
}

const list = (text: string) => splitList(text, /[\s,]+/);
const labels = (text: string) => Object.fromEntries(list(text).map((pair) => [...pair.split('='), '']));
const [ssh, container, kubernetes]: [Kind[], Kind[], Kind[]] = [['ssh'], ['container'], ['kubernetes']];
const elsewhere = [...ssh, ...container, ...kubernetes];

export const EXECUTOR_FIELDS: ExecutorField[] = [
  {
    key: 'host',
    label: 'Host',
    kinds: ssh,
    required: true,
    usual: true,
    placeholder: 'user@build-host',
    hint: 'As you would give it to ssh. It needs Node, git and your agent.',
  },
  {
    key: 'image',
    label: 'Image',
    kinds: [...container, ...kubernetes],
    required: true,
    usual: true,
    placeholder: 'signalbox-base',
    hint: 'It needs Node, git and your agent.',
  },
  { key: 'context', label: 'Context', kinds: kubernetes, usual: true, placeholder: 'The current one' },
  { key: 'namespace', label: 'Namespace', kinds: kubernetes, usual: true, placeholder: 'That of the context' },
  {
    key: 'passEnv',
    label: 'Variables to send',
    kinds: elsewhere,
    usual: true,
    parse: list,
    hint: 'Names, such as ANTHROPIC_API_KEY. No other variable or stored key leaves this machine.',
  },
  {
    key: 'capacity',
    label: 'Capacity',
    kinds: ['local', 'sandbox', ...elsewhere],
    usual: true,
    placeholder: 'Any number',
    hint: 'How many tasks may run there at once.',
    parse: (text) => (/^\d+$/.test(text) ? Number(text) : text),
  },
  { key: 'node', label: 'Path of Node', kinds: ssh, placeholder: 'Found on PATH' },
  { key: 'folder', label: 'Folder on the host', kinds: ssh, placeholder: '~/.signalbox-worker' },
  { key: 'sshConfig', label: 'SSH configuration file', kinds: ssh, placeholder: '~/.ssh/config' },
  { key: 'engine', label: 'Engine', kinds: container, placeholder: 'docker or podman' },
  {
    key: 'runArgs',
    label: 'Arguments for run',
    kinds: container,
    hint: 'Such as --memory=8g --cpus=4.',
    parse: split,
    show: ({ runArgs = [] }) => join(runArgs),
  },
  { key: 'cpu', label: 'CPU', kinds: kubernetes, hint: 'Requested for each pod, such as 2 or 500m.' },
  { key: 'memory', label: 'Memory', kinds: kubernetes, hint: 'The request and the limit, such as 8Gi.' },
  {
    key: 'nodeSelector',
    label: 'Node selector',
    kinds: kubernetes,
    hint: 'Such as pool=agents.',
    parse: labels,
    show: ({ nodeSelector = {} }) =>
      Object.entries(nodeSelector)
        .map((pair) => pair.join('='))
        .join(', '),
  },
  { key: 'secrets', label: 'Secrets', kinds: kubernetes, hint: 'Their keys become variables in the pod.', parse: list },
  { key: 'pullSecrets', label: 'Image pull Secrets', kinds: kubernetes, parse: list },
];

export function shownValue({ key, show }: ExecutorField, executor: ExecutorInfo | undefined): string {
  if (!executor) return '';
  return show ? show(executor) : [executor[key] ?? []].flat().join(', ');
}
