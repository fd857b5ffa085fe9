import { SearchX } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import { useApi } from '../data/api.ts';
import { useDebounced } from '../lib/hooks.ts';
import { Button } from '../ui/button.tsx';
import { EmptyState, ErrorState, Skeleton, Spinner } from '../ui/states.tsx';
import { type Conversation, type ConversationControls, isWorking, LogContext } from './context.ts';
import { ErrorCallout } from './entries/problems.tsx';
import { useLog } from './log.ts';
import { filterEntries, type LogFilter } from './log-filter.ts';
import { LogList } from './log-list.tsx';
import { LogToolbar } from './log-toolbar.tsx';

const NO_FILTER: LogFilter = { search: '', raw: false };

/** The calls and results that hold the text, perhaps beyond the part that the page has. */
function useFoundWhole(id: string, q: string): Set<number> {
  const query = { q, types: 'tool_use,tool_result', brief: true, limit: 200 };
  const { data } = useApi('GET /conversations/:id/events', { params: { id }, query }, { enabled: q !== '', gcTime: 0 });
  return useMemo(() => new Set(data?.events.filter((event) => event.truncated).map((event) => event.seq)), [data]);
}

interface ConversationViewProps {
  conversation: Conversation;
  controls: ConversationControls;
  root?: string;
  /** Shown after the last entry. */
  footer?: ReactNode;
}

/** The log of a task or a chat. Give it the conversation's id as its `key`. */
export function ConversationView({ conversation, controls, root, footer }: ConversationViewProps) {
  const [log, state] = useLog(conversation.id);
  const [typed, setFilter] = useState(NO_FILTER);
  const [rowState] = useState(() => new Map<string, unknown>());
  const search = useDebounced(typed.search.trim());
  const filter = useMemo(() => ({ search, kind: typed.kind, raw: typed.raw }), [search, typed.kind, typed.raw]);
  const foundWhole = useFoundWhole(conversation.id, search);
  const entries = useMemo(
    () => filterEntries(filter.raw ? state.events : state.entries, filter, foundWhole),
    [state, filter, foundWhole],
  );

  const working = isWorking(conversation);
  const filtered = search !== '' || filter.kind !== undefined;
  const error = working ? undefined : conversation.error;
  const lastError = error && state.entries.findLast(({ type }) => type === 'error' || type === 'run_started');
  const currentErrorSeq =
    lastError?.type === 'error' && lastError.error.code === error?.code ? lastError.seq : undefined;
  const context = useMemo(
    () => ({ conversation, controls, root, currentErrorSeq, rowState, searching: search !== '' && !filter.raw }),
    [conversation, controls, root, currentErrorSeq, rowState, search, filter.raw],
  );

  return (
    <LogContext value={context}>
      <LogToolbar id={conversation.id} filter={typed} onChange={setFilter} />
      {state.error ? (
        <ErrorState error={state.error} onRetry={() => void log.open()} />
      ) : state.ready ? (
        <LogList
          key={`${filter.raw} ${filter.kind?.label} ${search}`}
          log={log}
          state={state}
          entries={entries}
          filter={filter}
          working={working}
        >
          {filtered && entries.length === 0 && state.hasOlder && <Skeleton />}
          {filtered && entries.length === 0 && !state.hasOlder && (
            <EmptyState icon={SearchX} title="Nothing in the log matches">
              <Button onClick={() => setFilter(NO_FILTER)}>Show everything</Button>
            </EmptyState>
          )}
          {!filtered && error && currentErrorSeq === undefined && <ErrorCallout error={error} current />}
          {!filtered && conversation.status === 'running' && (
            <p className="flex h-7 items-center gap-2 text-muted">
              <Spinner /> Working…
            </p>
          )}
          {!filtered && footer}
        </LogList>
      ) : (
        <div className="flex-1">
          <Skeleton className="h-14" />
        </div>
      )}
    </LogContext>
  );
}
