import { CatchBoundary } from '@tanstack/react-router';
import { type ComponentType, memo } from 'react';
import { CheckEndEntry, CheckStartEntry, MarkRewound } from '../../review/log-entries.tsx';
import type { Entry, EntryOf } from '../transcript.ts';
import { ErrorEntry, NoticeEntry, WarningEntry } from './problems.tsx';
import { RequestEntry } from './request.tsx';
import { RunEnd, RunHeading } from './run.tsx';
import { MessageEntry, OutputEntry, RawEntry, ReplyEntry, ThinkingEntry } from './text.tsx';
import { LoneResultEntry, ToolEntry } from './tool.tsx';

export interface EntryProps<Type extends Entry['type']> {
  entry: EntryOf<Type>;
  /** The last entry of a conversation that is still at work. */
  live: boolean;
}

/** How each type of entry is shown. A type that is not listed is shown raw. */
const RENDERERS: { [Type in Entry['type']]?: ComponentType<EntryProps<Type>> } = {
  message: MessageEntry,
  run_started: RunHeading,
  stream: ReplyEntry,
  thinking: ThinkingEntry,
  tool_use: ToolEntry,
  tool_result: LoneResultEntry,
  request: RequestEntry,
  output: OutputEntry,
  check_started: CheckStartEntry,
  check_ended: CheckEndEntry,
  warning: WarningEntry,
  notice: NoticeEntry,
  error: ErrorEntry,
  run_ended: RunEnd,
};

interface EntryViewProps {
  entry: Entry;
  live: boolean;
  raw: boolean;
}

export const EntryView = memo(function EntryView({ entry, live, raw }: EntryViewProps) {
  const Renderer = RENDERERS[entry.type] as ComponentType<Omit<EntryViewProps, 'raw'>> | undefined;
  if (!Renderer || raw) return <RawEntry event={entry} />;
  // Whatever an agent sends costs at most its own row.
  return (
    <MarkRewound runId={entry.runId}>
      <CatchBoundary getResetKey={() => entry.seq} errorComponent={() => <RawEntry event={entry} />}>
        <Renderer entry={entry} live={live} />
      </CatchBoundary>
    </MarkRewound>
  );
});
