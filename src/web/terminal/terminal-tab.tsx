import { Play, Square, SquareTerminal } from 'lucide-react';
import { useEffect, useEffectEvent, useState } from 'react';
import type { Task } from '../../contracts/tasks.ts';
import { api } from '../data/api.ts';
import { useCommand } from '../data/attempt.ts';
import { Button } from '../ui/button.tsx';
import { EmptyState, ErrorState, Skeleton } from '../ui/states.tsx';
import { TerminalView } from './terminal-view.tsx';

export default function TerminalTab({ task }: { task: Task }) {
  const params = { id: task.id };
  const [starts, setStarts] = useState(0);
  const [ended, setEnded] = useState<{ exitCode?: number }>();
  const start = useCommand(
    async () => {
      await api.call('POST /tasks/:id/terminal', { params });
      setEnded(undefined);
      setStarts((count) => count + 1);
    },
    { inline: true },
  );
  const end = useCommand(() => api.call('DELETE /tasks/:id/terminal', { params }));
  // Only looking at a stopped task must not start anything in it.
  const [waitsToBeAsked] = useState(task.status === 'stopped');
  const open = useEffectEvent(() => waitsToBeAsked || start.mutate());
  useEffect(() => void open(), []);

  const startButton = (
    <Button icon={Play} busy={start.isPending} onClick={() => start.mutate()}>
      Start a shell
    </Button>
  );
  if (start.error) return <ErrorState error={start.error} onRetry={() => start.mutate()} />;
  if (starts === 0 && !waitsToBeAsked) return <Skeleton />;
  if (starts === 0 && ended) {
    return (
      <EmptyState icon={SquareTerminal} title="No shell is running" description="Stopping a task ends its shell.">
        {startButton}
      </EmptyState>
    );
  }
  return (
    <>
      <div className="flex min-h-10 shrink-0 items-center gap-3 border-b py-1 pr-2 pl-4 text-xs text-muted">
        <p role="status" className="min-w-0 flex-1 truncate">
          {ended && (ended.exitCode ? `The shell exited with code ${ended.exitCode}.` : 'The shell has ended.')}
          {!ended && (
            <>
              Keeps running when you leave.
              <span className="max-sm:hidden pointer-coarse:hidden"> Shift+Esc frees the keyboard.</span>
            </>
          )}
        </p>
        {ended ? (
          startButton
        ) : (
          <Button variant="ghost" icon={Square} busy={end.isPending} onClick={() => end.mutate()}>
            End the shell
          </Button>
        )}
      </div>
      <TerminalView
        key={starts}
        id={task.id}
        kind="shell"
        label="Shell"
        onEnded={(exitCode) => setEnded({ exitCode })}
      />
    </>
  );
}
