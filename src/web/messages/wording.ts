import { type Equivalent, equivalentOf } from './equivalents.ts';

export type Part = string | { code: string } | { taskId: string } | Equivalent;

const LEAD = /(?<lead>: | with |\b(?:[Rr]un|[Uu]se|[Dd]rop|dropping) )?/.source;
const QUOTED = /`(?<code>[^`\n]+)`/.source;
const OPTION = /(?<= )(?<option>--permissions (?:ask|full|read-only)\b|--[a-z][a-z-]+)/.source;
/** Six letters and digits with no vowel, and not part of a path or a branch's name. */
const TASK_ID = /(?<![\w/.-])(?<taskId>[b-df-hjkmnp-tv-xz][b-df-hjkmnp-tv-xz2-9]{5})(?![\w/-]|\.\w)/.source;
const TOKEN = new RegExp(`${LEAD}(?:${QUOTED}|${OPTION})|${TASK_ID}`, 'g');

/** The word before a command, changed to suit a screen or a button. */
function leadTo({ words, isControl, place }: Equivalent, lead: string): string {
  if (!words) return '';
  if (isControl) return lead === ': ' ? ': use ' : lead.replace('run', 'use').replace('Run', 'Use');
  if (!place) return lead;
  return { ': ': ': go to ', ' with ': ' from ', 'run ': 'go to ', 'Run ': 'Go to ', 'use ': 'go to ' }[lead] ?? lead;
}

/** As in "Merge it with Merge". */
function repeats({ words = '', isControl }: Equivalent, before: string): boolean {
  const said = before.toLowerCase().split(/[.,] /).at(-1)?.split(' ') ?? [];
  return (
    Boolean(isControl) &&
    words
      .toLowerCase()
      .split(' ')
      .every((word) => said.includes(word))
  );
}

function partsOf({ lead = '', code, option, taskId }: Partial<Record<string, string>>, before: string): Part[] {
  if (taskId) return [{ taskId }];
  const command = code?.match(/^signalbox (.+)/)?.[1];
  const asOption = code?.startsWith('--') ? code : /^\w| with /.test(lead) ? option : undefined;
  const equivalent = equivalentOf(command ?? asOption ?? '');
  if (!equivalent) return [lead, code ? { code } : (option ?? '')];
  if (command && [' with ', ': '].includes(lead) && repeats(equivalent, before)) return [];
  const startsSentence = !lead && /(^|\. )$/.test(before);
  if (startsSentence)
    return [{ ...equivalent, words: equivalent.words?.replace(/^./, (first) => first.toUpperCase()) }];
  return [command ? leadTo(equivalent, lead) : lead, equivalent];
}

/** Splits a sentence from the server, which is written for a terminal, into what the web shows for it. */
export function reword(text: string): Part[] {
  const parts: Part[] = [];
  let end = 0;
  for (const { 0: whole, groups = {}, index } of text.matchAll(TOKEN)) {
    parts.push(text.slice(end, index), ...partsOf(groups, text.slice(0, index)));
    end = index + whole.length;
  }
  return [...parts, text.slice(end)].filter(Boolean);
}

/** For a tooltip or a notification, which can hold only text. */
export function plainWords(text: string): string {
  const wordsOf = (part: Part) =>
    typeof part === 'string' ? part : 'code' in part ? part.code : 'taskId' in part ? part.taskId : part.words;
  return reword(text).map(wordsOf).join('');
}

/** A reason ends with the command that settles it. Beside a button, or on a card, that is only noise. */
export function withoutCommand(reason: string): string {
  return reason.replace(/(?:[.,] (?:then run|or after|Go on with|To go on without:)|:) `signalbox [^`]*`\.$/, '.');
}
