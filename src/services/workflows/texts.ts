import { newId } from '../../platform/ids.ts';
import type { Store } from '../../store/store.ts';

/** A text is never changed, so a snapshot that names it can always put it back. */
export function saveText(store: Store, text: string): string {
  const id = newId();
  store.texts.put(id, text);
  return id;
}

export function readText(store: Store, id: string | undefined): string | undefined {
  return id ? store.texts.get(id) : undefined;
}

export function readJson<Value>(store: Store, id: string | undefined): Value | undefined {
  const json = readText(store, id);
  return json ? (JSON.parse(json) as Value) : undefined;
}
