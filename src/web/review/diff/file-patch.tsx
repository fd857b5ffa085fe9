import { useQuery } from '@tanstack/react-query';
import { type CSSProperties, useMemo } from 'react';
import type { ChangedFile } from '../../../contracts/diffs.ts';
import { api } from '../../data/api.ts';
import { ErrorState } from '../../ui/states.tsx';
import { CommentCard, DraftCard } from '../comment.tsx';
import { placeKey, type Review } from '../review.ts';
import { BlockView, blocksOf, LINE_HEIGHT } from './block.tsx';
import { type PatchLine, parseHunks } from './patch.ts';

export const noteClass = 'flex min-h-12 flex-wrap items-center gap-x-3 px-4 py-1 text-muted';

/** A guess, until the patch is there. */
export function patchHeight({ additions, deletions, status }: ChangedFile): number {
  return (additions + deletions + (status === 'added' || status === 'deleted' ? 1 : 7)) * LINE_HEIGHT;
}

/** A file's lines, with their comments. */
export function FilePatch({ file, review }: { file: ChangedFile; review: Review }) {
  const { path, oldPath, version } = file;
  const { taskId: id, from, to, drafts, openDraft } = review;
  const { data, error, refetch } = useQuery({
    // By version, so that a file stays as it is on the screen while others change.
    queryKey: ['file patch', id, path, version],
    queryFn: async ({ signal }) => {
      const request = { params: { id }, query: { from, to, path, oldPath }, signal };
      const { patch, truncated } = await api.call('GET /tasks/:id/diff/file', request);
      return { hunks: parseHunks(patch), truncated };
    },
    staleTime: Number.POSITIVE_INFINITY,
    structuralSharing: false,
  });
  // One side of a new or a deleted file would be blank.
  const split = review.split && file.status !== 'added' && file.status !== 'deleted';
  const blocks = useMemo(() => data && blocksOf(data.hunks, split), [data, split]);
  const onComment = useMemo(
    () => (line: PatchLine) => openDraft({ path, side: line.new ? 'new' : 'old', line: line.new ?? line.old ?? 1 }),
    [path, openDraft],
  );
  if (!data || !blocks) {
    if (error) return <ErrorState error={error} onRetry={() => void refetch()} />;
    return <div role="status" aria-label="Loading" style={{ height: patchHeight(file) }} />;
  }

  const comments = review.comments.filter((comment) => comment.path === path);
  const isShown = ({ side, line }: (typeof comments)[number]) =>
    data.hunks.some(({ lines }) => lines.some((shown) => shown[side] === line));
  const below = (shown: PatchLine) =>
    (['old', 'new'] as const).flatMap((side) => {
      const line = shown[side];
      if (!line) return [];
      const place = { path, side, line };
      const here = comments.filter((comment) => !comment.outdated && comment.side === side && comment.line === line);
      return [
        ...here.map((comment) => <CommentCard key={comment.id} taskId={id} comment={comment} inset />),
        drafts[placeKey(place)] !== undefined && (
          <DraftCard key={placeKey(place)} review={review} place={place} oldPath={oldPath} />
        ),
      ];
    });
  const last = data.hunks.at(-1)?.lines.at(-1);
  const digits = String(Math.max(last?.old ?? 0, last?.new ?? 0, 100)).length;
  return (
    <div style={{ '--gutter': `${digits + 1.5}ch` } as CSSProperties}>
      {comments
        .filter((comment) => comment.outdated || !isShown(comment))
        .map((comment) => (
          <CommentCard key={comment.id} taskId={id} comment={comment} inset quoted />
        ))}
      {blocks.map((block) => (
        <BlockView key={`${split} ${block.id}`} {...{ block, path, split, onComment, below }} />
      ))}
      {data.truncated && <p className={noteClass}>This change is too large to show whole. Open it in your editor.</p>}
    </div>
  );
}
