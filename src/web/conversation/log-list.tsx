import { type Range, useVirtualizer } from '@tanstack/react-virtual';
import { ArrowDown } from 'lucide-react';
import { type ReactNode, useCallback, useEffect, useLayoutEffect, useRef, useState } from 'react';
import { Button } from '../ui/button.tsx';
import { EntryView } from './entries/renderers.tsx';
import { useHighlight } from './highlight.ts';
import type { Log, LogState } from './log.ts';
import type { LogFilter } from './log-filter.ts';
import { likelyHeight, rowsToRender } from './row-heights.ts';
import { type Entry, keyOf } from './transcript.ts';

/** Within this many pixels of the end, the log follows it. */
const AT_END = 40;
/** Within this many pixels of the top, older events are read. */
const NEAR_TOP = 600;

interface LogListProps {
  log: Log;
  state: LogState;
  entries: Entry[];
  filter: LogFilter;
  working: boolean;
  /** Follows the last entry. */
  children?: ReactNode;
}

export function LogList({ log, state, entries, filter, working, children }: LogListProps) {
  const scroller = useRef<HTMLDivElement>(null);
  const content = useRef<HTMLDivElement>(null);
  const following = useRef(true);
  const lastScrollTop = useRef(0);
  const [atEnd, setAtEnd] = useState(true);
  const virtualizer = useVirtualizer({
    count: entries.length,
    getScrollElement: () => scroller.current,
    getItemKey: useCallback((index: number) => (entries[index] ? keyOf(entries[index]) : index), [entries]),
    estimateSize: (index) => likelyHeight(entries[index]),
    initialOffset: () => entries.reduce((sum, entry) => sum + likelyHeight(entry), 0),
    // Keeps the rows in view where they are when older ones are put before them. Following the end is done here,
    // since the footer and a change in the panel's size count too.
    anchorTo: 'end',
    scrollEndThreshold: -1,
    rangeExtractor: useCallback((inView: Range) => rowsToRender(entries, inView), [entries]),
    paddingStart: 4,
    useFlushSync: false,
  });
  useHighlight(content, filter.search);

  const follow = useCallback((on: boolean) => {
    following.current = on;
    setAtEnd(on);
    if (on) scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
  }, []);

  useLayoutEffect(() => {
    const observer = new ResizeObserver(() => following.current && follow(true));
    for (const element of [scroller.current, content.current]) if (element) observer.observe(element);
    follow(true);
    return () => observer.disconnect();
  }, [follow]);

  useEffect(() => {
    const element = scroller.current;
    if (!element || !state.hasOlder || state.error) return;
    const top = following.current ? element.scrollHeight - element.clientHeight : element.scrollTop;
    if (top < NEAR_TOP) void log.loadOlder();
  });

  useEffect(() => {
    if (following.current && entries === state.entries) log.forgetOldEvents();
  }, [log, entries, state.entries]);

  function onScroll({ scrollTop, scrollHeight, clientHeight }: HTMLElement) {
    const fromEnd = scrollHeight - scrollTop - clientHeight;
    const moved = scrollTop - lastScrollTop.current;
    lastScrollTop.current = scrollTop;
    if (moved < 0 && fromEnd > AT_END) follow(false);
    else if (moved > 0 && fromEnd <= AT_END && !following.current) follow(true);
  }

  const last = state.entries.at(-1);
  return (
    <div className="relative flex min-h-0 flex-1 flex-col">
      <section
        ref={scroller}
        aria-label="Log"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: a region that scrolls must take the focus
        tabIndex={0}
        className="min-h-0 flex-1 overflow-y-auto -outline-offset-2 [overflow-anchor:none]"
        onScroll={(event) => onScroll(event.currentTarget)}
        onWheel={({ deltaY, currentTarget }) => deltaY < 0 && currentTarget.scrollTop > 0 && follow(false)}
        onClickCapture={({ target, currentTarget }) => {
          // A row that the user opens stays under the pointer, instead of scrolling away with the end.
          const opens = target instanceof Element && target.closest('[aria-expanded=false]');
          if (opens && currentTarget.scrollTop > 0) follow(false);
        }}
      >
        <div ref={content} className="mx-auto max-w-3xl px-4 pb-3">
          <div className="relative" style={{ height: virtualizer.getTotalSize() }}>
            {virtualizer.getVirtualItems().map(({ key, index, start }) => {
              const entry = entries[index];
              return (
                <div
                  key={key}
                  ref={virtualizer.measureElement}
                  data-index={index}
                  className="absolute w-full"
                  style={{ top: start }}
                >
                  {entry && <EntryView entry={entry} raw={filter.raw} live={working && entry === last} />}
                </div>
              );
            })}
          </div>
          {children}
        </div>
      </section>
      {!atEnd && (
        <Button icon={ArrowDown} className="absolute bottom-3 self-center shadow-float" onClick={() => follow(true)}>
          Jump to the end
        </Button>
      )}
    </div>
  );
}
