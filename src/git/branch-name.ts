const SLUG_LENGTH = 40;

/** Letters and digits of any script, joined by dashes: safe in a ref and in a path. */
export function slug(text: string): string {
  const words =
    text
      .normalize('NFC')
      .toLowerCase()
      .match(/[\p{L}\p{N}][\p{L}\p{N}\p{M}]*/gu) ?? [];
  const letters = [...words.join('-')];
  if (letters.length <= SLUG_LENGTH) return letters.join('');
  const cut = letters.slice(0, SLUG_LENGTH + 1).join('');
  return cut.includes('-') ? cut.slice(0, cut.lastIndexOf('-')) : cut;
}

export function taskBranchName(title: string, id: string, existing: ReadonlyMap<string, string>): string {
  // Git can't have both a branch and a folder of branches by one name.
  const prefix = existing.has('signalbox') ? 'signalbox-' : 'signalbox/';
  return prefix + [slug(title), id].filter(Boolean).join('-');
}
