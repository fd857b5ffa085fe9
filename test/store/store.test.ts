import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { Database } from '../../src/store/database.ts';
import { MIGRATIONS, migrate } from '../../src/store/migrations.ts';
import { Store } from '../../src/store/store.ts';
import { scratchFolder } from '../support/scratch.ts';

let home;
beforeEach(() => {
  home = scratchFolder();
});
afterEach(() => rmSync(home, { recursive: true }));

test("the driver's traps are closed", () => {
  const database = new Database(join(home, 'traps.db'));
  expect(database.get('SELECT ? AS yes, ? AS no, ? AS absent', true, false, undefined)).toEqual({
    yes: 1,
    no: 0,
    absent: null,
  });
  expect(database.get('SELECT ? AS text', 'a\0b').text).toMatch(/^a.+b$/);
  const store = new Store(home);
  store.texts.put('id', 'a\0b\ud800');
  expect(store.texts.get('id')).toBe('a\0b\ud800');
});

test('a change and its events are stored together or not at all, and nobody hears of one that was not', () => {
  const store = new Store(home);
  const things = store.collection('thing');
  const heard = [];
  store.events.subscribe((events) => heard.push(...events.map(({ seq, data }) => [seq, JSON.parse(data).content])));
  const change = (content) => {
    things.put('it', { content });
    store.events.append({ taskId: 't' }, { type: 'stream', content });
  };
  store.transaction(() => change('kept'));
  expect(() =>
    store.transaction(() => {
      change('lost');
      throw new Error('no');
    }),
  ).toThrow('no');
  expect(things.get('it')).toEqual({ content: 'kept' });
  store.transaction(() => change('next'));
  expect(heard).toEqual([
    [1, 'kept'],
    [2, 'next'],
  ]);
});

test('a log is read in pages from either end, and searched by its words alone', () => {
  const { events } = new Store(home);
  for (const content of ['one', '100% "two"', 'three']) events.append({ taskId: 't' }, { type: 'stream', content });
  const read = (query) => events.page('t', query).events.map(({ seq }) => seq);
  expect([read({ limit: 2 }), read({ before: 2 }), read({ after: 0, limit: 2 })]).toEqual([[2, 3], [1], [1, 2]]);
  expect([read({ q: '% "TWO' }), read({ q: 'stream' }), read({ q: '_' })]).toEqual([[2], [], []]);
});

test('a migration is preceded by a back-up, and one that fails changes nothing', () => {
  const store = new Store(home);
  store.texts.put('id', 'precious');
  const [database, backups] = [new Database(join(home, 'signalbox.db')), join(home, 'backups')];
  expect(() => migrate(database, backups, [...MIGRATIONS, 'DELETE FROM texts; NOT SQL'])).toThrow();
  expect(database.all('SELECT data FROM texts')).toHaveLength(1);
  migrate(database, backups, [...MIGRATIONS, 'DELETE FROM texts']);
  const backup = new Database(join(backups, readdirSync(backups).sort().at(-1)));
  expect([backup.all('SELECT data FROM texts'), database.all('SELECT data FROM texts')]).toEqual([
    [{ data: '"precious"' }],
    [],
  ]);
});

test('a database from a newer version is refused, untouched', () => {
  const path = join(home, 'signalbox.db');
  new Database(path).execute('CREATE TABLE future (a); PRAGMA user_version = 999');
  const before = readFileSync(path);
  expect(() => new Store(home)).toThrow(/newer Signalbox/);
  expect(readFileSync(path).equals(before)).toBe(true);
});
