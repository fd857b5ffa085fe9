/** The options of `executor add` and `executor set`, made from the settings of each kind. */
import { resolve } from 'node:path';
import { type Command, InvalidArgumentError, Option } from 'commander';
import type { Setting } from '../executors/kind.ts';
import { EXECUTOR_KINDS } from '../executors/kinds.ts';
import {
  addFields,
  commaList,
  type Field,
  type FieldOptions,
  field,
  fieldValues,
  integer,
  repeated,
} from './fields.ts';
import { usageError } from './help.ts';

function labels(text: string, previous: Record<string, string> = {}): Record<string, string> {
  const [, label, value = ''] = /^([^=]+)=(.*)$/.exec(text) ?? [];
  if (!label) throw new InvalidArgumentError('Use LABEL=VALUE.');
  return { ...previous, [label]: value };
}

const READING: Record<Setting['type'], Pick<Field, 'parse'> & { note?: string }> = {
  text: {},
  path: { parse: (path) => resolve(path) },
  number: { parse: integer },
  list: { parse: commaList, note: 'Repeatable, or comma-separated.' },
  arguments: { parse: repeated, note: 'Repeatable.' },
  labels: { parse: labels, note: 'Repeatable.' },
};

const KINDS = EXECUTOR_KINDS.flatMap(({ kind, adding, settings }) =>
  adding && settings[0] ? [{ kind, adding, settings, first: settings[0] }] : [],
);
const SETTINGS = [...new Set(KINDS.flatMap(({ settings }) => settings))];

function fieldOf(setting: Setting): Field {
  const { key, type, option, label, hint, byDefault, choices, required } = setting;
  const { parse, note } = READING[type];
  const kinds = KINDS.filter(({ settings }) => settings.includes(setting)).map(({ kind }) => kind);
  const words = [
    kinds.length < KINDS.length && `(${kinds.join(', ')})`,
    // A form needs the label; here the option's name may have said it.
    !(hint && option.startsWith(`--${label.toLowerCase()} `)) && `${label}.`,
    hint,
    byDefault && `Default: ${byDefault}.`,
    note,
  ];
  return field(option, words.filter(Boolean).join(' '), {
    name: key,
    choices,
    parse,
    unset: required ? undefined : null,
  });
}

export const CHANGE_FIELDS = SETTINGS.map(fieldOf);

/** A kind's first setting is the value of the option that names the kind. */
const OPTIONAL = SETTINGS.filter((setting) => !KINDS.some(({ first }) => first === setting));

export function addKindOptions(command: Command): Command {
  for (const { kind, adding, first } of KINDS) command.option(`--${kind} <${first.key}>`, adding);
  return addFields(command, OPTIONAL.map(fieldOf));
}

export function newExecutorSettings(options: FieldOptions): { kind: string } {
  const [chosen, another] = KINDS.filter(({ kind }) => options[kind] !== undefined);
  if (!chosen || another) {
    const ways = KINDS.map(({ kind, first }) => `--${kind} ${first.key.toUpperCase()}`);
    throw usageError(`Give one of ${ways.slice(0, -1).join(', ')} and ${ways.at(-1)}.`);
  }
  const { kind, first, settings } = chosen;
  const values = fieldValues(OPTIONAL.map(fieldOf), options);
  const foreign = OPTIONAL.find((setting) => setting.key in values && !settings.includes(setting));
  if (foreign) throw usageError(`${new Option(foreign.option).long} does not go with --${kind}.`);
  return { kind, [first.key]: options[kind], ...values };
}
