import { useVirtualizer } from '@tanstack/react-virtual';
import clsx from 'clsx';
import { Check, ChevronRight, FileDiff, FileMinus, FilePlus, FileSymlink } from 'lucide-react';
import { useEffect, useMemo, useRef, useState } from 'react';
import type { ChangedFile } from '../../../contracts/diffs.ts';
import { treeRows } from './tree-rows.ts';

const ROW_HEIGHT = 26;

const STATUSES = {
  added: { icon: FilePlus, tone: 'text-success' },
  deleted: { icon: FileMinus, tone: 'text-danger' },
  modified: { icon: FileDiff, tone: 'text-muted' },
  renamed: { icon: FileSymlink, tone: 'text-warning' },
};

interface FileTreeProps {
  files: ChangedFile[];
  current: number;
  onChoose: (index: number) => void;
  className?: string;
}

export function FileTree({ files, current, onChoose, className }: FileTreeProps) {
  const scroller = useRef<HTMLElement>(null);
  const [closed, setClosed] = useState<ReadonlySet<string>>(new Set());
  const paths = useMemo(() => files.map(({ path }) => path), [files]);
  const rows = useMemo(() => treeRows(paths, closed), [paths, closed]);
  const virtualizer = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 8,
    paddingStart: 4,
    paddingEnd: 4,
    useFlushSync: false,
  });
  const currentRow = rows.findIndex(({ index }) => index === current);
  useEffect(() => {
    if (currentRow >= 0) virtualizer.scrollToIndex(currentRow);
  }, [virtualizer, currentRow]);
  const toggle = (path: string) =>
    setClosed(new Set(closed.has(path) ? [...closed].filter((other) => other !== path) : [...closed, path]));

  return (
    <nav ref={scroller} aria-label="Changed files" className={clsx('overflow-y-auto px-1.5', className)}>
      <div className="relative" style={{ height: virtualizer.getTotalSize() }}>
        {virtualizer.getVirtualItems().map((item) => {
          const row = rows[item.index];
          if (!row) return null;
          const { path, name, depth, index } = row;
          const file = index === undefined ? undefined : files[index];
          const status = file && STATUSES[file.status];
          return (
            <button
              key={path}
              type="button"
              title={path}
              aria-current={index === current}
              aria-expanded={file ? undefined : !closed.has(path)}
              onClick={() => (index === undefined ? toggle(path) : onChoose(index))}
              style={{ top: item.start, height: ROW_HEIGHT, paddingLeft: 6 + Math.min(depth, 8) * 12 }}
              className="absolute flex w-full items-center gap-1.5 rounded-md pr-1.5 text-left text-xs hover:bg-hover aria-[current=true]:bg-hover"
            >
              {status ? (
                <status.icon role="img" aria-label={file.status} className={status.tone} />
              ) : (
                <ChevronRight className={clsx('text-muted', !closed.has(path) && 'rotate-90')} />
              )}
              <span className={clsx('flex-1 truncate', (!file || file.viewed) && 'text-muted')}>{name}</span>
              {file?.viewed && <Check role="img" aria-label="viewed" className="text-success" />}
            </button>
          );
        })}
      </div>
    </nav>
  );
}
