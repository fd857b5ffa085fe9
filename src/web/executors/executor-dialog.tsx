import { useState } from 'react';
import type { ExecutorInfo, ExecutorKindInfo } from '../../contracts/executors.ts';
import { api } from '../data/api.ts';
import { useCommand } from '../data/attempt.ts';
import { Button } from '../ui/button.tsx';
import { Dialog, type DialogControl } from '../ui/dialog.tsx';
import { Field, Input, Select } from '../ui/fields.tsx';
import { InlineError } from '../ui/states.tsx';
import { parsedValue, shownValue } from './fields.ts';

/** The form can be longer than the window. */
const reveal = (element: HTMLElement | null) => element?.scrollIntoView({ block: 'nearest' });

interface Props extends DialogControl {
  kinds: ExecutorKindInfo[];
  executor?: ExecutorInfo;
}

/** Adds an executor, or changes the one that is given. */
export function ExecutorDialog({ kinds, executor, onClose }: Props) {
  const newKinds = kinds.filter(({ builtIn }) => !builtIn).map(({ kind, label }) => ({ value: kind, label }));
  const [name, setName] = useState('');
  const [kind, setKind] = useState(executor?.kind ?? newKinds[0]?.value ?? '');
  const [typed, setTyped] = useState<Partial<Record<string, string>>>({});
  const fields = kinds.find((other) => other.kind === kind)?.fields ?? [];
  const [showsAll, setShowsAll] = useState(fields.some(({ key, advanced }) => advanced && executor?.[key]));
  const shown = fields.filter(({ advanced }) => !advanced || showsAll);

  const save = useCommand(
    async () => {
      const values = fields.flatMap((field) => {
        const text = typed[field.key]?.trim();
        return text ? [[field.key, parsedValue(field, text)]] : executor && text === '' ? [[field.key, null]] : [];
      });
      const body = Object.fromEntries(values);
      if (executor) await api.call('PATCH /executors/:name', { params: { name: executor.name }, body });
      else await api.call('POST /executors', { body: { ...body, name: name.trim(), kind } });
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
            <Select value={kind} options={newKinds} onChange={setKind} />
          </Field>
        </div>
      )}
      {shown.map((field) => {
        const { key, label, hint, choices, byDefault = '', example = byDefault, required } = field;
        const value = typed[key] ?? shownValue(field, executor?.[key]);
        const set = (text: string) => setTyped({ ...typed, [key]: text });
        return (
          <Field key={key} label={label} hint={hint}>
            {choices ? (
              <Select
                value={value}
                options={['', ...choices].map((choice) => ({ value: choice, label: choice || byDefault }))}
                onChange={set}
              />
            ) : (
              <Input
                required={required}
                placeholder={example}
                value={value}
                onChange={({ target }) => set(target.value)}
              />
            )}
          </Field>
        );
      })}
      {save.isError && (
        <div ref={reveal}>
          <InlineError error={save.error} />
        </div>
      )}
    </Dialog>
  );
}
