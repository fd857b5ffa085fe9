import { Link } from '@tanstack/react-router';
import { Plus, X } from 'lucide-react';
import { useRef } from 'react';
import type { Task } from '../../contracts/tasks.ts';
import { StatusIcon } from '../task/status.tsx';
import { IconButton } from '../ui/button.tsx';
import { Picker } from '../ui/picker.tsx';
import type { Dependency } from './layout.ts';

export function taskItems(tasks: Task[], onSelect: (id: string) => void) {
  return [{ items: tasks.map(({ id, title }) => ({ id, label: title, detail: id, onSelect: () => onSelect(id) })) }];
}

interface SideProps {
  title: string;
  add: string;
  tied: Task[];
  others: Task[];
  onChange: (id: string, tied: boolean) => void;
}

function Side({ title, add, tied, others, onChange }: SideProps) {
  const section = useRef<HTMLElement>(null);
  return (
    <section ref={section} tabIndex={-1} aria-label={title} className="flex flex-col items-start gap-1 outline-none">
      <h3 className="text-xs font-medium text-muted">{title}</h3>
      {tied.map(({ id, title, status }) => (
        <div key={id} className="flex w-full items-center gap-2">
          <StatusIcon status={status} />
          <span title={title} className="flex-1 truncate">
            {title}
          </span>
          <IconButton
            icon={X}
            label={`Remove ${title}`}
            onClick={() => {
              // The button is about to go, and would take the focus with it.
              section.current?.focus();
              onChange(id, false);
            }}
          />
        </div>
      ))}
      <Picker
        label={add}
        icon={Plus}
        empty="No other task"
        groups={taskItems(
          others.filter((task) => !tied.includes(task)),
          (id) => onChange(id, true),
        )}
      >
        Add
      </Picker>
    </section>
  );
}

interface DependencyPanelProps {
  task: Task;
  tasks: Task[];
  onChange: (dependency: Dependency, tied: boolean) => void;
}

/** All that dragging in the graph does, and removing too, for any pointer or none. */
export function DependencyPanel({ task, tasks, onChange }: DependencyPanelProps) {
  const others = tasks.filter(({ id, deletedAt }) => id !== task.id && !deletedAt);
  return (
    <>
      <Link
        to="/projects/$projectId/tasks/$taskId"
        params={{ projectId: task.projectId, taskId: task.id }}
        className="-mt-2 w-fit text-xs text-accent hover:underline"
      >
        Open the task
      </Link>
      <Side
        title="Comes after"
        add="A task that it waits for"
        tied={tasks.filter(({ id }) => task.dependsOn.includes(id))}
        others={others}
        onChange={(id, tied) => onChange([id, task.id], tied)}
      />
      <Side
        title="Holds up"
        add="A task that waits for it"
        tied={tasks.filter(({ dependsOn }) => dependsOn.includes(task.id))}
        others={others.filter(({ status }) => status !== 'done')}
        onChange={(id, tied) => onChange([task.id, id], tied)}
      />
    </>
  );
}
