import { isMac } from '../lib/shortcuts.ts';

const NAMES: Record<string, string> = {
  mod: isMac ? '⌘' : 'Ctrl',
  alt: isMac ? '⌥' : 'Alt',
  shift: '⇧',
  enter: '↵',
  escape: 'Esc',
  space: 'Space',
};

/** Shows a shortcut, written as for `useShortcuts`. */
export function Keys({ keys }: { keys: string }) {
  return (
    <span className="inline-flex shrink-0 gap-0.5 pointer-coarse:not-in-data-shows-keys:hidden">
      {[...new Set(keys.split(/[ +]/))].map((key) => (
        <kbd key={key} className="min-w-4.5 rounded border px-1 text-center font-sans text-[11px]/4 text-muted">
          {NAMES[key] ?? key.toUpperCase()}
        </kbd>
      ))}
    </span>
  );
}
