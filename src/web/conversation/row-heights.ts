import type { Entry } from './transcript.ts';

const SHORT_ROW = 48;
/** Rows are rendered this many pixels beyond each edge of the window. */
const MARGIN = 300;

/** Too low a guess for long texts would have many of them parsed at once, to fill the window. */
export function likelyHeight(entry: Entry | undefined): number {
  return entry?.type === 'stream' ? Math.max(SHORT_ROW, entry.content.length / 5) : SHORT_ROW;
}

export function rowsToRender(
  entries: Entry[],
  { startIndex, endIndex }: { startIndex: number; endIndex: number },
): number[] {
  let [first, last] = [startIndex, endIndex];
  for (let room = MARGIN; room > 0 && first > 0; ) room -= likelyHeight(entries[--first]);
  for (let room = MARGIN; room > 0 && last < entries.length - 1; ) room -= likelyHeight(entries[++last]);
  return Array.from({ length: last - first + 1 }, (_, offset) => first + offset);
}
