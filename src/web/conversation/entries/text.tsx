import { Brain, SquareTerminal } from 'lucide-react';
import stripAnsi from 'strip-ansi';
import type { Event } from '../../../contracts/events.ts';
import { CodeBlock } from '../../ui/code.tsx';
import { Disclosure } from '../../ui/disclosure.tsx';
import { Markdown } from '../../ui/markdown.tsx';
import { useDisclosure } from '../context.ts';
import { Prompt } from '../prompt.tsx';
import { keyOf } from '../transcript.ts';
import type { EntryProps } from './renderers.tsx';
import { useWholeEvent } from './whole-event.ts';

/** A text with no space in it can't be split into rows, and parsing it would freeze the page. */
const LONGEST_MARKDOWN = 60_000;

export function MessageEntry({ entry }: EntryProps<'message'>) {
  const { open, onToggle } = useDisclosure(entry.seq);
  return (
    <div className="pt-3 pb-1">
      <Prompt
        author={entry.from === 'user' ? 'You' : 'Signalbox'}
        time={entry.at}
        text={entry.content}
        images={entry.images}
        expanded={open}
        onExpand={onToggle}
      />
    </div>
  );
}

export function ReplyEntry({ entry, live }: EntryProps<'stream'>) {
  return (
    <div className="py-1.5">
      {entry.content.length > LONGEST_MARKDOWN ? (
        <p className="text-base whitespace-pre-wrap wrap-anywhere">{entry.content}</p>
      ) : (
        <Markdown text={entry.content} streaming={live} />
      )}
    </div>
  );
}

export function ThinkingEntry({ entry, live }: EntryProps<'thinking'>) {
  const summary = (
    <>
      <Brain className="text-muted" />
      <span className="text-muted">{live ? 'Thinking…' : 'Thought'}</span>{' '}
      <span className="truncate text-muted italic">{entry.content.slice(0, 200)}</span>
    </>
  );
  return (
    <Disclosure summary={summary} {...useDisclosure(entry.seq)}>
      <p className="ml-1.5 border-l pl-4 whitespace-pre-wrap text-muted wrap-anywhere">{entry.content.trim()}</p>
    </Disclosure>
  );
}

export function OutputEntry({ entry, live }: EntryProps<'output'>) {
  const text = stripAnsi(entry.content).trimEnd();
  const summary = (
    <>
      <SquareTerminal className="text-muted" />
      <span className="shrink-0 font-medium first-letter:uppercase">{entry.source} output</span>{' '}
      <span className="truncate font-mono text-xs text-muted">
        {text.slice(text.lastIndexOf('\n') + 1).slice(0, 200)}
      </span>
    </>
  );
  return (
    <Disclosure summary={summary} {...useDisclosure(keyOf(entry), live && entry.source !== 'agent')}>
      <CodeBlock text={live ? text.split('\n').slice(-18).join('\n') : text} />
    </Disclosure>
  );
}

function WholeJson({ event }: { event: Event }) {
  return <CodeBlock text={JSON.stringify(useWholeEvent(event), null, 2)} />;
}

export function RawEntry({ event }: { event: Event }) {
  const { seq, at, type, projectId, taskId, chatId, runId, provider, ...body } = event;
  const summary = (
    <span className="truncate font-mono text-xs text-muted">
      {seq} <span className="text-ink">{type}</span> {JSON.stringify(body).slice(0, 200)}
    </span>
  );
  return (
    <Disclosure summary={summary} {...useDisclosure(-seq)}>
      <WholeJson event={event} />
    </Disclosure>
  );
}
