import { Outlet, useParams } from '@tanstack/react-router';
import clsx from 'clsx';
import { useStored } from '../lib/stored.ts';
import { Board } from './board.tsx';

/** The board, with the open task beside it. */
export function BoardPage() {
  const { projectId = '', taskId } = useParams({ strict: false });
  const [wide] = useStored('task.wide', false);
  const besideTask = wide ? 'hidden' : 'hidden w-84 shrink-0 border-r lg:flex min-[1900px]:w-1/2';
  return (
    <div className="flex min-h-0 min-w-0 flex-1">
      <div className={clsx('min-w-0', taskId ? besideTask : 'flex flex-1')}>
        <Board key={projectId} projectId={projectId} taskId={taskId} />
      </div>
      <Outlet />
    </div>
  );
}
