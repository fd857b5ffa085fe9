import type { Event, EventBody, EventScope, LogQuery } from '../contracts/events.ts';
import { LIMITS } from '../contracts/limits.ts';
import { briefEvent } from './brief-event.ts';
import { containing, type Database, type Parameter } from './database.ts';

/** An event as JSON, ready to send. `changed` events belong to no conversation. */
export interface StoredEvent {
  seq: number;
  conversationId: string | null;
  data: string;
  brief: string | null;
}

export interface EventFilter {
  /** `all`, or these. */
  conversations: 'all' | string[];
  changes: boolean;
}

interface Row extends StoredEvent {
  type: string;
  topic: string | null;
}

const ROWS_PER_INSERT = 32;
const PAGE_ROWS = 500;

/** The ordered record of everything. Listeners hear of events only once they are stored. */
export class EventLog {
  readonly #database: Database;
  readonly #listeners = new Set<(events: StoredEvent[]) => void>();
  #uncommitted: Row[] = [];
  #written = 0;
  #head: number;

  constructor(database: Database) {
    this.#database = database;
    this.#head = database.get<{ head: number | null }>('SELECT max(seq) AS head FROM events')?.head ?? 0;
    database.observe({
      beforeCommit: () => this.#write(),
      committed: () => this.#publish(),
      rolledBack: () => {
        this.#head -= this.#uncommitted.length;
        this.#uncommitted = [];
        this.#written = 0;
      },
    });
  }

  get head(): number {
    return this.#head;
  }

  append(scope: EventScope, body: EventBody, at = new Date().toISOString()): void {
    this.#database.transaction(() => {
      const event = { seq: this.#head + 1, at, ...scope, ...body } as Event;
      const data = JSON.stringify(event);
      const brief = data.length > LIMITS.briefLength ? briefEvent(event) : undefined;
      this.#head++;
      this.#uncommitted.push({
        seq: event.seq,
        conversationId: body.type === 'changed' ? null : (scope.taskId ?? scope.chatId ?? null),
        // Only the newest `changed` about one thing is kept: it says all that the earlier ones did.
        topic: body.type === 'changed' ? `${body.subject}:${body.id ?? ''}` : null,
        type: body.type,
        brief: brief ? JSON.stringify(brief) : null,
        data,
      });
    });
  }

  /** Tells views to read something again. */
  changed(subject: string, id?: string, projectId?: string): void {
    const topic = `${subject}:${id ?? ''}`;
    if (this.#uncommitted.at(-1)?.topic !== topic) this.append({ projectId }, { type: 'changed', subject, id });
  }

  subscribe(listener: (events: StoredEvent[]) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  get(seq: number): string | undefined {
    return this.#database.get<{ data: string }>('SELECT data FROM events WHERE seq = ?', seq)?.data;
  }

  /** The next events that pass the filter, as JSON. None means that the reader has caught up. */
  after(seq: number, { conversations, changes }: EventFilter, brief: boolean): { seq: number; data: string }[] {
    const select = (where: string, ...parameters: Parameter[]) =>
      this.#database.all<{ seq: number; data: string }>(
        `SELECT seq, ${dataColumn(brief)} FROM events WHERE ${where} AND seq > ? ORDER BY seq LIMIT ${PAGE_ROWS}`,
        ...parameters,
        seq,
      );
    if (conversations === 'all') return select(changes ? '1' : '+conversation_id IS NOT NULL');
    const ids = changes ? [...conversations, null] : conversations;
    return ids
      .flatMap((id) => select('conversation_id IS ?', id))
      .sort((a, b) => a.seq - b.seq)
      .slice(0, PAGE_ROWS);
  }

  /** A task's changes of status and the ends of its checks, oldest first, found without reading the rest of its log. */
  milestones(taskId: string): Event[] {
    const sql = "SELECT data FROM events WHERE conversation_id = ? AND type IN ('status', 'check_ended') ORDER BY +seq";
    return this.#database.all<{ data: string }>(sql, taskId).map(({ data }) => JSON.parse(data) as Event);
  }

  /** One page of a conversation, oldest first. */
  page(
    conversationId: string,
    { after, before, limit = 200, types, q, brief = false }: LogQuery,
  ): { events: Event[]; more: boolean } {
    this.#write();
    const clauses = ['conversation_id = ?', 'seq > ?', 'seq < ?'];
    const parameters: Parameter[] = [conversationId, after ?? 0, before ?? Number.MAX_SAFE_INTEGER];
    if (types) {
      clauses.push('type IN (SELECT value FROM json_each(?))');
      parameters.push(JSON.stringify(types.split(',')));
    }
    if (q) {
      clauses.push("data LIKE ? ESCAPE '^'");
      clauses.push(
        `EXISTS (SELECT 1 FROM json_tree(data) WHERE type = 'text' AND key NOT IN ${NOT_SEARCHED} AND instr(lower(atom), lower(?)))`,
      );
      parameters.push(containing(q), q);
    }
    const order = after === undefined ? 'DESC' : 'ASC';
    const sql = `SELECT ${dataColumn(brief)} FROM events WHERE ${clauses.join(' AND ')} ORDER BY seq ${order} LIMIT ?`;
    const rows = this.#database.all<{ data: string }>(sql, ...parameters, limit + 1);
    const events = rows.slice(0, limit).map(({ data }) => JSON.parse(data) as Event);
    return { events: after === undefined ? events.reverse() : events, more: rows.length > limit };
  }

  /** Many rows to a statement: a call into the driver costs more than a row does. */
  #write(): void {
    while (this.#written < this.#uncommitted.length) {
      const rows = this.#uncommitted.slice(this.#written, this.#written + ROWS_PER_INSERT);
      this.#database.run(
        `INSERT OR REPLACE INTO events (seq, conversation_id, topic, type, brief, data) VALUES ${rows.map(() => '(?,?,?,?,?,?)').join()}`,
        ...rows.flatMap((row) => [row.seq, row.conversationId, row.topic, row.type, row.brief, row.data]),
      );
      this.#written += rows.length;
    }
  }

  #publish(): void {
    const events = this.#uncommitted;
    if (events.length === 0) return;
    this.#uncommitted = [];
    this.#written = 0;
    for (const listener of this.#listeners) listener(events);
  }
}

const NOT_SEARCHED = "('at', 'type', 'id', 'toolId', 'projectId', 'taskId', 'chatId', 'runId', 'provider')";

function dataColumn(brief: boolean): string {
  return brief ? 'coalesce(brief, data) AS data' : 'data';
}
