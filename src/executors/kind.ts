import type { ExecutorField } from '../contracts/executors.ts';
import type { Executor, ExecutorContext } from './executor.ts';

/** What each text of a setting must look like. */
export interface Format {
  pattern: RegExp;
  advice: string;
}

export interface Setting extends ExecutorField {
  /** Its option on the command line. */
  option: string;
  format?: Format;
  /** With another value it would be another place, and what is there now could not be found. */
  locates?: boolean;
  /** A change takes a new connection. */
  reconnects?: boolean;
}

/** All that the product knows of one kind of executor. */
export interface ExecutorKind<Settings extends object = object> {
  kind: string;
  label: string;
  /** Describes `executor add --KIND VALUE`, which gives the first setting. A kind without it is built in. */
  adding?: string;
  settings: Setting[];
  /** Where it runs things, in a few words. */
  address(settings: Settings): string;
  create(settings: Settings, context: ExecutorContext): Executor;
}

export const CAPACITY: Setting = {
  key: 'capacity',
  type: 'number',
  option: '--capacity <n>',
  label: 'Capacity',
  hint: 'How many tasks may run there at once.',
  byDefault: 'any number',
};

export const PASS_ENV: Setting = {
  key: 'passEnv',
  type: 'list',
  option: '--pass-env <names>',
  label: 'Variables to send',
  hint: 'Names, such as ANTHROPIC_API_KEY. No other variable or stored key leaves this machine.',
  format: { pattern: /^[A-Za-z_]\w{0,127}$/, advice: "give a variable's name, without its value" },
};

export const IMAGE: Setting = {
  key: 'image',
  type: 'text',
  option: '--image <image>',
  label: 'Image',
  hint: 'It needs Node, git and your agent.',
  example: 'signalbox-base',
  required: true,
  format: { pattern: /^\S+$/, advice: 'must not hold spaces' },
};
