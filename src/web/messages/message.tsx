import { useQuery } from '@tanstack/react-query';
import { Link, useParams } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { api } from '../data/api.ts';
import { InlineCode } from '../ui/code.tsx';
import { closeDialogs } from '../ui/dialog.tsx';
import type { Place } from './equivalents.ts';
import { type Part, reword } from './wording.ts';

const LINK = {
  className: 'text-accent underline decoration-accent/40 underline-offset-2 hover:decoration-current',
  onClick: closeDialogs,
};

/** A list is asked, since a word that only looks like an id is then no error. */
async function findTask(id: string) {
  for (const deleted of [false, true]) {
    const [task] = (await api.call('GET /tasks', { query: { ids: id, deleted, brief: true } })).tasks;
    if (task) return { title: task.title, projectId: task.projectId };
  }
  return null;
}

function TaskName({ id, plain }: { id: string; plain?: boolean }) {
  // With this key, it is read again when that task changes, and not when any does.
  const queryKey = ['GET /tasks/:id', { params: { id } }, 'title'];
  const task = useQuery({ queryKey, queryFn: () => findTask(id) }).data;
  if (!task) return id;
  if (plain) return `“${task.title}”`;
  return (
    <Link to="/projects/$projectId/tasks/$taskId" params={{ projectId: task.projectId, taskId: id }} {...LINK}>
      {task.title}
    </Link>
  );
}

function PlaceLink({ place, children }: { place: Place; children: ReactNode }) {
  const { projectId, taskId } = useParams({ strict: false });
  if (typeof place === 'string') {
    return (
      <Link to={place} {...LINK}>
        {children}
      </Link>
    );
  }
  if ('settingsTab' in place) {
    return (
      <Link to="/settings/{-$tab}" params={{ tab: place.settingsTab }} {...LINK}>
        {children}
      </Link>
    );
  }
  const id = place.taskId ?? taskId;
  if (!projectId || !id) return children;
  return (
    <Link
      to="/projects/$projectId/tasks/$taskId"
      params={{ projectId, taskId: id }}
      search={{ tab: place.taskTab }}
      {...LINK}
    >
      {children}
    </Link>
  );
}

function Piece({ part, plain }: { part: Part; plain?: boolean }) {
  if (typeof part === 'string') return part;
  if ('code' in part) return plain ? part.code : <InlineCode>{part.code}</InlineCode>;
  if ('taskId' in part) return <TaskName id={part.taskId} plain={plain} />;
  if (plain) return part.words;
  if (part.place) return <PlaceLink place={part.place}>{part.words}</PlaceLink>;
  return part.isControl ? <span className="font-medium text-ink">{part.words}</span> : part.words;
}

/**
 * A sentence from the server, with titles for task ids, and the web's own screens and buttons for commands.
 * `plain` gives text alone, for the inside of a link.
 */
export function Message({ text, plain }: { text: string; plain?: boolean }) {
  // biome-ignore lint/suspicious/noArrayIndexKey: the parts of a sentence never move
  return reword(text).map((part, index) => <Piece key={index} part={part} plain={plain} />);
}
