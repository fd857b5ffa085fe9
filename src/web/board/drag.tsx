import { DragDropProvider, DragOverlay, KeyboardSensor, PointerSensor } from '@dnd-kit/react';
import clsx from 'clsx';
import { type ReactNode, useMemo } from 'react';
import { toast } from 'sonner';
import type { Task } from '../../contracts/tasks.ts';
import { attempt } from '../data/attempt.ts';
import { actionsFor, type TaskAction } from '../task/actions.ts';
import { CardContent, cardClass } from './card.tsx';
import { COLUMNS, type Column, columnOf } from './columns.ts';

const WHY_NOT: Record<Column['id'], string> = {
  backlog: 'A task that has started can’t go back to the backlog.',
  progress: 'Open the task and send a message to carry on with it.',
  review: 'A task comes to Review when its agent has finished.',
  done: 'A task is done when its changes are merged.',
};

export function draggedTask(source: { data: Record<string, unknown> } | null | undefined): Task | undefined {
  return source?.data.task as Task | undefined;
}

export function dropAction(task: Task, column: Column['id']): TaskAction | undefined {
  return actionsFor(task).find((action) => action.column === column);
}

function drop(task: Task | undefined, target: unknown): void {
  const column = COLUMNS.find(({ id }) => id === target);
  if (!task || !column || column === columnOf(task.status)) return;
  const action = dropAction(task, column.id);
  if (action) void attempt(() => action.run(task));
  else toast(task.deletedAt ? 'Restore the task first.' : WHY_NOT[column.id]);
}

/** Cards move by mouse, by a long press, or by Space and the arrow keys. `step` is the width of a column. */
export function DragArea({ step, children }: { step: number; children: ReactNode }) {
  const sensors = useMemo(
    () => [
      PointerSensor,
      KeyboardSensor.configure({
        offset: { x: step, y: 60 },
        // Enter opens a card.
        keyboardCodes: { ...KeyboardSensor.defaults.keyboardCodes, start: ['Space'] },
      }),
    ],
    [step],
  );
  return (
    <DragDropProvider
      sensors={sensors}
      onDragEnd={({ canceled, operation }) => !canceled && drop(draggedTask(operation.source), operation.target?.id)}
    >
      {children}
      <DragOverlay dropAnimation={null}>
        {(source) => {
          const task = draggedTask(source);
          return (
            task && (
              <div className={clsx(cardClass, 'border-accent opacity-90 shadow-float')}>
                <CardContent task={task} />
              </div>
            )
          );
        }}
      </DragOverlay>
    </DragDropProvider>
  );
}
