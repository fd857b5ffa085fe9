import type { Database } from './database.ts';

const CAPACITY = 1000;

/** Recently used records, parsed. They are shared, so nobody changes one in place. */
export class RecordCache<Value> {
  readonly #values = new Map<string, Value>();

  constructor(database: Database) {
    database.observe({ rolledBack: () => this.#values.clear() });
  }

  get(id: string, read: () => { data: string } | undefined): Value | undefined {
    const cached = this.#values.get(id);
    if (cached) return cached;
    const row = read();
    return row && this.set(id, JSON.parse(row.data) as Value);
  }

  set(id: string, value: Value): Value {
    if (this.#values.size >= CAPACITY && !this.#values.has(id)) this.#values.clear();
    this.#values.set(id, value);
    return value;
  }

  delete(id: string): void {
    this.#values.delete(id);
  }
}
