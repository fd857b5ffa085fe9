import type { Database } from './database.ts';

/** Prompts, messages and images: large, and so kept out of the records that change often. */
export class Texts {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  get(id: string): string | undefined {
    const row = this.#database.get<{ data: string }>('SELECT data FROM texts WHERE id = ?', id);
    return row && (JSON.parse(row.data) as string);
  }

  put(id: string, text: string): void {
    this.#database.run('INSERT OR REPLACE INTO texts (id, data) VALUES (?, ?)', id, JSON.stringify(text));
  }
}
