import { CornerDownRight, Plus, Trash2 } from 'lucide-react';
import { LIMITS } from '../../contracts/limits.ts';
import type { BreakdownItem } from '../../contracts/workflows.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { Input, Textarea } from '../ui/fields.tsx';
import { Picker } from '../ui/picker.tsx';

interface Props {
  tasks: BreakdownItem[];
  onChange: (tasks: BreakdownItem[]) => void;
}

export function BreakdownEditor({ tasks, onChange }: Props) {
  const numberOf = (key: string) => tasks.findIndex((task) => task.key === key) + 1;
  const change = (key: string, fields: Partial<BreakdownItem>) =>
    onChange(tasks.map((task) => (task.key === key ? { ...task, ...fields } : task)));

  /** Those that waited for it now wait for what it waited for. */
  function remove({ key, after: inherited = [] }: BreakdownItem) {
    const rest = tasks.filter((task) => task.key !== key);
    const without = (after: string[] = []) => [
      ...new Set(after.flatMap((other) => (other === key ? inherited : other))),
    ];
    onChange(rest.map((task) => ({ ...task, after: without(task.after) })));
  }

  function add() {
    let number = tasks.length + 1;
    while (numberOf(`task-${number}`) > 0) number++;
    onChange([...tasks, { key: `task-${number}`, title: '', prompt: '' }]);
  }

  return (
    <>
      <ol className="flex flex-col gap-2.5">
        {tasks.map((task, index) => {
          const { key, title, prompt, after = [] } = task;
          const items = tasks
            .filter((other) => other !== task)
            .map((other) => ({
              id: other.key,
              label: `${numberOf(other.key)}. ${other.title}`,
              checked: after.includes(other.key),
              onSelect: () =>
                change(key, {
                  after: after.includes(other.key) ? after.filter((one) => one !== other.key) : [...after, other.key],
                }),
            }));
          return (
            <li
              key={key}
              className="grid grid-cols-[1.25rem_minmax(0,1fr)_auto] items-center gap-1.5 rounded-lg border bg-sunken p-2.5"
            >
              <span className="text-xs text-muted tabular-nums">{index + 1}</span>
              <Input
                required
                aria-label={`Title of task ${index + 1}`}
                placeholder="Title"
                maxLength={LIMITS.titleLength}
                className="font-medium"
                value={title}
                onChange={({ target }) => change(key, { title: target.value })}
              />
              <IconButton icon={Trash2} label={`Remove task ${index + 1}`} onClick={() => remove(task)} />
              <Textarea
                required
                aria-label={`Prompt of task ${index + 1}`}
                placeholder="What should the agent do?"
                className="col-start-2 max-h-40! min-h-8!"
                value={prompt}
                onChange={({ target }) => change(key, { prompt: target.value })}
              />
              <div className="col-start-2">
                <Picker
                  multiple
                  look="plain"
                  label={`Dependencies of task ${index + 1}`}
                  icon={CornerDownRight}
                  groups={[{ items }]}
                >
                  {after.length > 0
                    ? `After ${after
                        .map(numberOf)
                        .sort((a, b) => a - b)
                        .join(', ')}`
                    : 'Can start at once'}
                </Picker>
              </div>
            </li>
          );
        })}
      </ol>
      <Button
        variant="ghost"
        icon={Plus}
        className="self-start"
        disabled={tasks.length >= LIMITS.breakdownItems}
        onClick={add}
      >
        Add a task
      </Button>
    </>
  );
}
