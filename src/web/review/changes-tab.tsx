import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { FileDiff } from 'lucide-react';
import { useState } from 'react';
import type { ChangedFile } from '../../contracts/diffs.ts';
import type { Task } from '../../contracts/tasks.ts';
import { api, useApi } from '../data/api.ts';
import { count } from '../lib/format.ts';
import { Badge, DiffSize } from '../ui/badge.tsx';
import { Button } from '../ui/button.tsx';
import { Disclosure } from '../ui/disclosure.tsx';
import { PatchView } from '../ui/patch-view.tsx';
import { EmptyState, Loaded } from '../ui/states.tsx';

const FILES_AT_A_TIME = 100;
const OPEN_AT_FIRST = 10;

interface FileProps {
  id: string;
  from: string;
  to: string;
  file: ChangedFile;
}

function FilePatch({ id, from, to, file: { path, oldPath } }: FileProps) {
  const query = useApi('GET /tasks/:id/diff/file', { params: { id }, query: { from, to, path, oldPath } });
  return (
    <Loaded query={query}>
      {({ patch, truncated }) => (
        <>
          <PatchView patch={patch} />
          {truncated && <p className="text-xs text-muted">This change is too large to show whole.</p>}
        </>
      )}
    </Loaded>
  );
}

function FileRow({ openAtFirst, ...props }: FileProps & { openAtFirst: boolean }) {
  const { file } = props;
  const [open, setOpen] = useState(openAtFirst);
  const summary = (
    <>
      <span className="truncate font-mono text-xs">{file.oldPath ? `${file.oldPath} → ${file.path}` : file.path}</span>
      {file.status !== 'modified' && <Badge>{file.status}</Badge>}
      <DiffSize {...file} />
    </>
  );
  return (
    <Disclosure summary={summary} open={open} onToggle={setOpen}>
      {file.binary ? <p className="text-muted">A binary file.</p> : <FilePatch {...props} />}
    </Disclosure>
  );
}

export default function ChangesTab({ task }: { task: Task }) {
  const { id } = task;
  const [shown, setShown] = useState(FILES_AT_A_TIME);
  const query = useQuery({
    // Reading a diff is work for the executor, so it follows only these changes to the task.
    queryKey: ['GET /tasks/:id/diff', { params: { id } }, task.status, task.runs.length, task.diff],
    queryFn: () => api.call('GET /tasks/:id/diff', { params: { id } }),
    placeholderData: keepPreviousData,
  });
  return (
    <Loaded query={query}>
      {({ from, to, files }) =>
        from && to && files.length > 0 ? (
          <div className="min-h-0 flex-1 overflow-y-auto px-4 py-2">
            {files.slice(0, shown).map((file, index) => (
              <FileRow key={file.path} id={id} from={from} to={to} file={file} openAtFirst={index < OPEN_AT_FIRST} />
            ))}
            {files.length > shown && (
              <Button onClick={() => setShown(shown + FILES_AT_A_TIME)}>
                Show more ({count(files.length - shown, 'file')} left)
              </Button>
            )}
          </div>
        ) : (
          <EmptyState
            icon={FileDiff}
            title="No changes"
            description="What the agent changes in its worktree shows here."
          />
        )
      }
    </Loaded>
  );
}
