import { CAPACITY, type ExecutorKind, PASS_ENV } from '../kind.ts';
import { type SshSettings, sshExecutor } from './executor.ts';

export const ssh: ExecutorKind<SshSettings> = {
  kind: 'ssh',
  label: 'SSH host',
  adding: 'a host, as you would give it to ssh',
  settings: [
    {
      key: 'host',
      type: 'text',
      option: '--host <host>',
      label: 'Host',
      hint: 'As you would give it to ssh. It needs Node, git and your agent.',
      example: 'user@build-host',
      required: true,
      locates: true,
      // A ProxyCommand in the user's configuration would hand it to a shell.
      format: {
        pattern: /^[^\s'"`$\\;&|<>(){}]*$/,
        advice: 'must not hold spaces, or characters that a shell acts on',
      },
    },
    PASS_ENV,
    CAPACITY,
    {
      key: 'node',
      type: 'text',
      option: '--node <path>',
      label: 'Path of Node',
      byDefault: 'found on PATH',
      advanced: true,
    },
    {
      key: 'folder',
      type: 'text',
      option: '--folder <path>',
      label: 'Folder on the host',
      byDefault: '~/.signalbox-worker',
      advanced: true,
      locates: true,
    },
    {
      key: 'sshConfig',
      type: 'path',
      option: '--ssh-config <file>',
      label: 'Configuration file of ssh',
      byDefault: '~/.ssh/config',
      advanced: true,
      reconnects: true,
    },
  ],
  address: ({ host }) => host,
  create: sshExecutor,
};
