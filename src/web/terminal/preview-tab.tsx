import { Link } from '@tanstack/react-router';
import { AppWindow, ExternalLink, Play, Square } from 'lucide-react';
import type { Task } from '../../contracts/tasks.ts';
import type { Preview } from '../../contracts/terminals.ts';
import { api, useApi } from '../data/api.ts';
import { useCommand } from '../data/attempt.ts';
import { Badge } from '../ui/badge.tsx';
import { Button, buttonClass } from '../ui/button.tsx';
import { WithCode } from '../ui/code.tsx';
import { EmptyState, Loaded } from '../ui/states.tsx';
import { TerminalView } from './terminal-view.tsx';

/** Nothing tells of a port that has begun to answer, so it is asked. */
const ASK_MS = 700;

function Status({ preview: { status, port, exitCode } }: { preview: Preview }) {
  if (status === 'listening') return <Badge tone="success">Listening</Badge>;
  if (status === 'starting') return <Badge tone="warning">Waiting for port {port}</Badge>;
  return <Badge tone={exitCode ? 'danger' : 'neutral'}>Exited with code {exitCode}</Badge>;
}

function NoCommand() {
  const text = 'Set one, or commit one to `signalbox.yaml`, as in `dev: npx vite --port $PORT`.';
  return (
    <EmptyState icon={AppWindow} title="This project has no dev command" description={<WithCode text={text} />}>
      <Link to="/settings/{-$tab}" params={{ tab: 'project' }} className={buttonClass()}>
        Open the project's settings
      </Link>
    </EmptyState>
  );
}

export default function PreviewTab({ task }: { task: Task }) {
  const params = { id: task.id };
  const query = useApi(
    'GET /tasks/:id/preview',
    { params },
    { staleTime: 0, refetchInterval: ({ state }) => state.data?.status === 'starting' && ASK_MS },
  );
  const start = useCommand(() => api.call('POST /tasks/:id/preview', { params }).then(() => query.refetch()));
  const stop = useCommand(() => api.call('DELETE /tasks/:id/preview', { params }).then(() => query.refetch()));
  const startButton = (label: string, variant?: 'primary') => (
    <Button variant={variant} icon={Play} busy={start.isPending} onClick={() => start.mutate()}>
      {label}
    </Button>
  );

  function show(preview: Preview) {
    const { status, command, url, port } = preview;
    if (!command) return <NoCommand />;
    if (status === 'stopped') {
      const text = `Runs \`${command}\` in this task's worktree, with a free \`PORT\`. It ends with the task.`;
      return (
        <EmptyState icon={AppWindow} title="Try this task's changes" description={<WithCode text={text} />}>
          {startButton('Start the preview', 'primary')}
        </EmptyState>
      );
    }
    return (
      <>
        <div className="flex min-h-10 shrink-0 flex-wrap items-center gap-x-3 gap-y-1 border-b py-1 pr-2 pl-4">
          <span role="status" className="flex">
            <Status preview={preview} />
          </span>
          <code title={command} className="min-w-0 flex-1 basis-0 truncate font-mono text-xs text-muted">
            {command}
          </code>
          {status === 'listening' && (
            <a href={url} target="_blank" rel="noreferrer" className={buttonClass()}>
              <ExternalLink /> {url?.replace('http://', '')}
            </a>
          )}
          {url ? (
            <Button variant="ghost" icon={Square} busy={stop.isPending} onClick={() => stop.mutate()}>
              Stop
            </Button>
          ) : (
            startButton('Start again')
          )}
        </div>
        <TerminalView
          key={port ?? start.submittedAt}
          id={task.id}
          kind="preview"
          label="Preview log"
          onEnded={() => void query.refetch()}
        />
      </>
    );
  }
  return <Loaded query={query}>{show}</Loaded>;
}
