import { CornerDownRight } from 'lucide-react';
import { useState } from 'react';
import stripAnsi from 'strip-ansi';
import type { EventOf } from '../../../contracts/events.ts';
import { toolSubject } from '../../../contracts/tools.ts';
import { Badge } from '../../ui/badge.tsx';
import { Button } from '../../ui/button.tsx';
import { CodeBlock } from '../../ui/code.tsx';
import { Disclosure } from '../../ui/disclosure.tsx';
import { PatchView } from '../../ui/patch-view.tsx';
import { Spinner } from '../../ui/states.tsx';
import { useDisclosure, useLogContext } from '../context.ts';
import type { EntryOf } from '../transcript.ts';
import type { EntryProps } from './renderers.tsx';
import { ToolInput, toolForm } from './tool-forms.tsx';
import { useWholeEvent } from './whole-event.ts';

/** Laying out megabytes at once would freeze the page. */
const CHARACTERS_AT_FIRST = 100_000;

function Result({ result }: { result: EventOf<'tool_result'> }) {
  const { content, isError, truncated } = useWholeEvent(result);
  const [shown, setShown] = useState(CHARACTERS_AT_FIRST);
  if (!content.trim()) return <p className="text-xs text-muted">No output</p>;
  return (
    <>
      <CodeBlock
        text={stripAnsi(content.slice(0, shown)).trimEnd()}
        className={isError ? 'text-danger' : 'text-muted'}
      />
      {truncated && <p className="text-xs text-muted">This is only the start. Reading the rest…</p>}
      {content.length > shown && (
        <Button variant="ghost" className="self-start" onClick={() => setShown(shown * 4)}>
          Show more
        </Button>
      )}
    </>
  );
}

function Details({ entry }: { entry: EntryOf<'tool_use'> }) {
  const { tool } = useWholeEvent(entry);
  const result = useWholeEvent(entry.result);
  return (
    <>
      {result?.diff ? <PatchView patch={result.diff} className="max-h-96" /> : <ToolInput tool={tool} />}
      {result && (result.isError || !toolForm(tool).quiet) && <Result result={result} />}
    </>
  );
}

export function ToolEntry({ entry }: EntryProps<'tool_use'>) {
  const { root, conversation } = useLogContext();
  // A landed task has no worktree any more. Its folder was named after the task.
  const subject = toolSubject(entry.tool, root).replace(new RegExp(`^/.*?/${conversation.id}/`), (folder) =>
    root ? folder : '',
  );
  const { label, icon: Icon, openAtFirst } = toolForm(entry.tool);
  const summary = (
    <>
      {entry.result || entry.abandoned ? <Icon className="text-muted" /> : <Spinner />}
      <span className="max-w-1/2 shrink-0 truncate font-medium">{label}</span>{' '}
      <span className="truncate font-mono text-xs text-muted">{subject}</span>{' '}
      {entry.result?.isError && <Badge tone="danger">Failed</Badge>}
      {entry.abandoned && <Badge>No result</Badge>}
    </>
  );
  return (
    <div className={entry.parentId && 'ml-1.5 border-l pl-4'}>
      <Disclosure summary={summary} {...useDisclosure(entry.seq, openAtFirst)}>
        <Details entry={entry} />
      </Disclosure>
    </div>
  );
}

/** A result whose call is on a page that has not been read. */
export function LoneResultEntry({ entry }: EntryProps<'tool_result'>) {
  const summary = (
    <>
      <CornerDownRight className="text-muted" />
      <span className="truncate font-mono text-xs text-muted">{entry.content.slice(0, 200) || 'No output'}</span>
    </>
  );
  return (
    <Disclosure summary={summary} {...useDisclosure(entry.seq)}>
      <Result result={entry} />
    </Disclosure>
  );
}
