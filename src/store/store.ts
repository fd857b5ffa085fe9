import { homePaths } from '../platform/home.ts';
import { Collection } from './collection.ts';
import { ConversationTable } from './conversation-table.ts';
import { Database } from './database.ts';
import { EventLog } from './event-log.ts';
import { migrate } from './migrations.ts';
import type { RunRecord } from './records.ts';
import { Secrets } from './secrets.ts';
import { Texts } from './texts.ts';

/** All that the server keeps. */
export class Store {
  readonly events: EventLog;
  readonly conversations: ConversationTable;
  readonly runs: Collection<RunRecord>;
  readonly texts: Texts;
  readonly secrets: Secrets;
  readonly #database: Database;

  constructor(home: string) {
    const { database, backups } = homePaths(home);
    this.#database = new Database(database);
    migrate(this.#database, backups);
    this.events = new EventLog(this.#database);
    this.conversations = new ConversationTable(this.#database);
    this.runs = this.collection('run');
    this.texts = new Texts(this.#database);
    this.secrets = new Secrets(home);
  }

  get closed(): boolean {
    return this.#database.closed;
  }

  /** Each kind has one owner, which calls this once. */
  collection<Value extends object>(kind: string): Collection<Value> {
    return new Collection(this.#database, kind);
  }

  transaction<Value>(work: () => Value): Value {
    return this.#database.transaction(work);
  }

  afterCommit(callback: () => void): void {
    this.#database.afterCommit(callback);
  }

  close(): void {
    this.#database.close();
  }
}
