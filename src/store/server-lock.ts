import { Database } from './database.ts';

/** A lock that the system frees however its process ends. Returns how to free it, or nothing if another holds it. */
export function takeLock(path: string): (() => void) | undefined {
  const database = new Database(path);
  try {
    database.execute('PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE');
    return () => database.close();
  } catch (error) {
    database.close();
    if (/database is locked/.test(String(error))) return undefined;
    throw error;
  }
}
