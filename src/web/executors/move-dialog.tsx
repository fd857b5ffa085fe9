import { useState } from 'react';
import type { Task } from '../../contracts/tasks.ts';
import { api, useApi } from '../data/api.ts';
import { useCommand } from '../data/attempt.ts';
import { Button } from '../ui/button.tsx';
import { Dialog, type DialogControl } from '../ui/dialog.tsx';
import { Choice } from '../ui/fields.tsx';
import { InlineError, Loaded } from '../ui/states.tsx';

export default function MoveDialog({ task, onClose }: DialogControl & { task: Task }) {
  const query = useApi('GET /executors', {});
  const [chosen, setExecutor] = useState<string>();
  const executor = chosen ?? query.data?.find(({ name }) => name !== task.executor)?.name;
  const move = useCommand(
    () => api.call('POST /tasks/:id/rebind', { params: { id: task.id }, body: { executor } }).then(onClose),
    { inline: true },
  );
  return (
    <Dialog
      title={`Move from ${task.executor}`}
      description="Its files, commits and conversation go along. Ignored files do not, so setup runs again."
      size="small"
      onClose={onClose}
      onSubmit={() => move.mutate()}
      footer={
        <Button type="submit" variant="primary" disabled={!executor} busy={move.isPending}>
          Move
        </Button>
      }
    >
      <Loaded query={query}>
        {(executors) =>
          executors
            .filter(({ name }) => name !== task.executor)
            .map((other) => (
              <Choice
                key={other.name}
                type="radio"
                name="executor"
                checked={executor === other.name}
                onChange={() => setExecutor(other.name)}
              >
                <span className="font-medium">{other.name}</span>
                <span className="block text-xs text-muted wrap-anywhere">{other.address}</span>
              </Choice>
            ))
        }
      </Loaded>
      <InlineError error={move.error} />
    </Dialog>
  );
}
