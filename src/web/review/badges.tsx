import { ArrowDown, Flag, GitPullRequestClosed, Undo2 } from 'lucide-react';
import type { Task } from '../../contracts/tasks.ts';
import { count } from '../lib/format.ts';
import { plainWords } from '../messages/wording.ts';
import { Badge } from '../ui/badge.tsx';
import { hasFinishedWork } from './actions.ts';

const FLAGS = {
  config_changed: 'Changes signalbox.yaml',
  check_changed: 'Changes the check',
  tests_deleted: 'Deletes tests',
};

/** How a task stands against its base, and what a reviewer must not miss. */
export function ReviewBadges({ task }: { task: Task }) {
  const { status, baseBranch, behind = 0, conflicts = [], flags = [], reverted } = task;
  if (status === 'done') return null;
  return (
    <>
      {flags.map(({ kind, message }) => (
        <Badge key={kind} tone="warning" icon={Flag} title={plainWords(message)}>
          {FLAGS[kind]}
        </Badge>
      ))}
      {conflicts.length > 0 && task.error?.code !== 'MERGE_CONFLICT' && (
        <Badge
          tone="danger"
          icon={GitPullRequestClosed}
          title={`With ${baseBranch}, in ${count(conflicts.length, 'file')}`}
        >
          Would conflict
        </Badge>
      )}
      {behind > 0 && conflicts.length === 0 && hasFinishedWork(task) && (
        <Badge icon={ArrowDown} title={`It lacks ${count(behind, 'commit')} of ${baseBranch}`}>
          {behind.toLocaleString('en')} behind
        </Badge>
      )}
      {reverted && <Badge icon={Undo2}>Reverted</Badge>}
    </>
  );
}
