import type { Event, EventOf } from '../../contracts/events.ts';
import type { ModelDecision } from '../../contracts/models.ts';

/** Counts the entries that one event's text has opened before this one. */
interface Part {
  part?: number;
}

/** What is folded into the event that opens an entry. */
interface Folded {
  tool_use: { result?: EventOf<'tool_result'>; abandoned?: boolean };
  request: { settled?: EventOf<'request_settled'>; abandoned?: boolean };
  run_started: { decision?: ModelDecision };
  stream: Part;
  output: Part;
}

export type EntryOf<Type extends Event['type']> = EventOf<Type> & (Type extends keyof Folded ? Folded[Type] : unknown);

/** One row of the log: an event, with those that continue or answer it folded in. */
export type Entry = { [Type in Event['type']]: EntryOf<Type> }[Event['type']];

type Text = EventOf<'stream' | 'thinking' | 'output'>;

/** Tells an entry from all others, however the log is paged. */
export function keyOf(entry: Entry): string {
  return `${entry.seq}.${'part' in entry ? entry.part : 0}`;
}

/** A long text becomes several entries, so that only its last part is rendered again as it grows. */
const SPLIT_AT_PARAGRAPH = 2000;
const SPLIT_AT_LINE = 12_000;
const LONGEST_LINE = 2000;
/** A large event is taken in pieces of this size, as if they had come one by one. */
const PIECE = /.{1,1000}/gsu;

function isText(event: Event | undefined): event is Text {
  return event?.type === 'stream' || event?.type === 'thinking' || event?.type === 'output';
}

function continues(entry: Text, event: Text): boolean {
  const source = (text: Text) => (text.type === 'output' ? text.source : text.type);
  return source(entry) === source(event) && entry.runId === event.runId;
}

/** The line that opened the code block which the text ends in, if it does. */
function openFence(text: string): string | undefined {
  let open: { line: string; marks: string } | undefined;
  for (const [line, marks = '', rest = ''] of text.matchAll(/^ {0,3}(`{3,}|~{3,})([^`\n]*)$/gm)) {
    if (!open) open = { line, marks };
    else if (marks.startsWith(open.marks) && !rest.trim()) open = undefined;
  }
  return open?.line;
}

/** Where in `addition` to start a new entry, or -1 to go on with this one. */
function splitPoint({ type, content }: Text, addition: string): number {
  if (type === 'thinking' || content.length < SPLIT_AT_PARAGRAPH) return -1;
  if (content.length - content.lastIndexOf('\n') > LONGEST_LINE) return addition.search(/\s/) + 1 || -1;
  if (content.length >= SPLIT_AT_LINE) return addition.indexOf('\n') + 1 || -1;
  const paragraph = type === 'stream' ? addition.search(/\n\n\S/) : -1;
  return paragraph >= 0 && !openFence(content + addition.slice(0, paragraph)) ? paragraph + 2 : -1;
}

/** Folds events into entries. An entry that changes is replaced, so that the others need no new render. */
export class Transcript {
  readonly entries: Entry[] = [];
  /** Where the calls and requests that still lack an answer are, and the heading of the current run. */
  readonly #open = new Map<string, number>();
  readonly #seams: ReadonlySet<number>;

  /** An event in `seams` starts a new entry. That keeps rows in place when older events are put before them. */
  constructor(seams: ReadonlySet<number> = new Set()) {
    this.#seams = seams;
  }

  add(event: Event): void {
    if (isText(event)) this.#addText(event);
    else if (event.type === 'run_started') this.#push(event, 'run');
    else if (event.type === 'tool_use') this.#push(event, `tool ${event.tool.id}`);
    else if (event.type === 'request') this.#push(event, `request ${event.request.id}`);
    else if (event.type === 'model') this.#fold('run', { decision: event.decision });
    else if (event.type === 'request_settled') this.#fold(`request ${event.requestId}`, { settled: event });
    else if (event.type === 'tool_result') {
      if (!this.#fold(`tool ${event.toolId}`, { result: event })) this.entries.push(event);
    } else if (event.type === 'run_ended') {
      this.#open.delete('run');
      for (const key of [...this.#open.keys()]) this.#fold(key, { abandoned: true });
      this.entries.push(event);
    } else if (event.type !== 'status' && event.type !== 'complete') this.entries.push(event);
  }

  #push(event: Event, key: string): void {
    const earlier = this.#open.get(key);
    const entry = earlier === undefined ? undefined : this.entries[earlier];
    // An agent may announce a call again, once it knows more of the input.
    if (earlier !== undefined && entry?.type === 'tool_use' && event.type === 'tool_use') {
      this.entries[earlier] = { ...entry, tool: event.tool };
    } else this.#open.set(key, this.entries.push(event) - 1);
  }

  #fold(key: string, fields: Partial<Folded[keyof Folded]>): boolean {
    const index = this.#open.get(key);
    const entry = index === undefined ? undefined : this.entries[index];
    if (index === undefined || !entry) return false;
    this.entries[index] = { ...entry, ...fields };
    this.#open.delete(key);
    return true;
  }

  #addText(event: Text): void {
    // A stray line from an agent comes without its line end.
    const isLine = event.type === 'output' && event.source === 'agent' && !event.content.endsWith('\n');
    const text = isLine ? `${event.content}\n` : event.content;
    const last = this.entries.at(-1);
    if (!isText(last) || !continues(last, event)) {
      if (!text.trim()) return;
      this.entries.push({ ...event, content: '' });
    }
    for (const { 0: piece, index } of text.matchAll(PIECE))
      this.#continueText(event, piece, index === 0 && this.#seams.has(event.seq));
  }

  #continueText(event: Text, addition: string, isSeam: boolean): void {
    const last = this.entries.at(-1);
    if (!isText(last)) return;
    const isOwn = last.seq === event.seq;
    const natural = splitPoint(last, addition);
    const split = natural < 0 && isSeam && !isOwn ? addition.indexOf('\n\n') + 1 : natural;
    const content = last.content + (split < 0 ? addition : addition.slice(0, split));
    this.entries[this.entries.length - 1] = { ...last, content };
    if (split < 0) return;
    const fence = event.type === 'stream' && openFence(content);
    const part = isOwn && { part: (('part' in last && last.part) || 0) + 1 };
    this.entries.push({ ...event, ...part, content: (fence ? `${fence}\n` : '') + addition.slice(split) });
  }
}
