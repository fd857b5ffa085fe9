import { useState } from 'react';
import type { ExecutorInfo, NewExecutor } from '../../contracts/executors.ts';
import { api } from '../data/api.ts';
import { useCommand } from '../data/attempt.ts';
import { Button } from '../ui/button.tsx';
import { Dialog, type DialogControl } from '../ui/dialog.tsx';
import { Field, Input, Select } from '../ui/fields.tsx';
import { InlineError } from '../ui/states.tsx';
import { EXECUTOR_FIELDS, type ExecutorField, KIND_LABELS, shownValue } from './fields.ts';

const NEW_KINDS = (['ssh', 'container', 'kubernetes'] as const).map((value) => ({ value, label: KIND_LABELS[value] }));

/** The form can be longer than the window. */
const reveal = (element: HTMLElement | null) => element?.scrollIntoView({ block: 'nearest' });

/** Adds an executor, or changes the one that is given. */
export function ExecutorDialog({ executor, onClose }: DialogControl & { executor?: ExecutorInfo }) {
  const [name, setName] = useState('');
  const [kind, setKind] = useState(executor?.kind ?? 'ssh');
  const [typed, setTyped] = useState<Partial<Record<ExecutorField['key'], string>>>({});
  const fields = EXECUTOR_FIELDS.filter(({ kinds }) => kinds.includes(kind));
  const [showsAll, setShowsAll] = useState(fields.some((field) => !field.usual && shownValue(field, executor)));
  const shown = fields.filter(({ usual }) => usual || showsAll);

  const save = useCommand(
    async () => {
      const values = fields.flatMap(({ key, parse = String }) => {
        const text = typed[key]?.trim();
        return text ? [[key, parse(text)]] : executor && text === '' ? [[key, null]] : [];
      });
      const body = Object.fromEntries(values);
      if (executor) await api.call('PATCH /executors/:name', { params: { name: executor.name }, body });
      else await api.call('POST /executors', { body: { ...body, name: name.trim(), kind } as NewExecutor });
      onClose();
    },
    { inline: true },
  );

  return (
    <Dialog
      sticky
      title={executor ? `Edit ${executor.name}` : 'Add an executor'}
      size="small"
      onClose={onClose}
      onSubmit={() => save.mutate()}
      footer={
        <>
          {shown.length < fields.length && (
            <Button variant="ghost" className="mr-auto" onClick={() => setShowsAll(true)}>
              More settings
            </Button>
          )}
          <Button type="submit" variant="primary" busy={save.isPending}>
            {executor ? 'Save' : 'Add'}
          </Button>
        </>
      }
    >
      {!executor && (
        <div className="grid grid-cols-2 gap-3">
          <Field label="Name">
            <Input required placeholder="build" value={name} onChange={({ target }) => setName(target.value)} />
          </Field>
          <Field label="Kind">
            <Select value={kind} options={NEW_KINDS} onChange={setKind} />
          </Field>
        </div>
      )}
      {shown.map((field) => (
        <Field key={field.key} label={field.label} hint={field.hint}>
          <Input
            required={field.required}
            placeholder={field.placeholder}
            value={typed[field.key] ?? shownValue(field, executor)}
            onChange={({ target }) => setTyped({ ...typed, [field.key]: target.value })}
          />
        </Field>
      ))}
      {save.isError && (
        <div ref={reveal}>
          <InlineError error={save.error} />
        </div>
      )}
    </Dialog>
  );
}
