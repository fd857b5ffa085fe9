import type { Event } from '../../contracts/events.ts';
import type { Entry } from './transcript.ts';

const ofType =
  (...types: Event['type'][]) =>
  (entry: Entry) =>
    types.includes(entry.type);

const failedCall = (entry: Entry) =>
  entry.type === 'tool_use' ? entry.result?.isError === true : entry.type === 'tool_result' && entry.isError;

export const LOG_KINDS = [
  { label: 'Messages', includes: ofType('message', 'stream') },
  { label: 'Thinking', includes: ofType('thinking') },
  { label: 'Tool calls', includes: ofType('tool_use', 'tool_result', 'request') },
  { label: 'Output', includes: ofType('output') },
  { label: 'Warnings and errors', includes: (entry: Entry) => ofType('warning', 'error')(entry) || failedCall(entry) },
];

export interface LogFilter {
  search: string;
  kind?: (typeof LOG_KINDS)[number];
  /** One row for each event, as it is stored. */
  raw: boolean;
}

const NOT_CONTENT = new Set([
  'type',
  'at',
  'projectId',
  'taskId',
  'chatId',
  'runId',
  'provider',
  'id',
  'toolId',
  'from',
]);

function contains(value: unknown, text: string): boolean {
  if (typeof value === 'string') return value.toLowerCase().includes(text);
  if (typeof value !== 'object' || value === null) return false;
  return Object.entries(value).some(([key, part]) => !NOT_CONTENT.has(key) && contains(part, text));
}

/** `foundWhole` holds the events in which the server found the text: the page has only the start of long ones. */
export function filterEntries(entries: Entry[], { search, kind, raw }: LogFilter, foundWhole: Set<number>): Entry[] {
  const text = search.trim().toLowerCase();
  if (!text && !kind) return entries;
  const found = (entry: Entry) =>
    contains(entry, text) ||
    (raw && entry.type.includes(text)) ||
    foundWhole.has(entry.seq) ||
    (entry.type === 'tool_use' && foundWhole.has(entry.result?.seq ?? -1));
  return entries.filter((entry) => (kind?.includes(entry) ?? true) && (!text || found(entry)));
}
