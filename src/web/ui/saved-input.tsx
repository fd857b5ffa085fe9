import { type ComponentProps, type KeyboardEvent, useState } from 'react';
import { toast } from 'sonner';
import { messageOf } from '../../contracts/failure.ts';
import { useCommand } from '../data/attempt.ts';
import { Input, Textarea } from './fields.tsx';

interface SavedInputProps extends Pick<ComponentProps<'input'>, 'type' | 'placeholder' | 'className' | 'step'> {
  value: string | number | undefined;
  /** Gets the trimmed text, which may be empty. */
  onSave: (text: string) => Promise<unknown>;
  multiline?: boolean;
}

/** A setting that is saved on Enter, or when the focus leaves it. Text that is refused stays, with the reason. */
export function SavedInput({ value = '', onSave, multiline, type, step, ...props }: SavedInputProps) {
  const [edit, setEdit] = useState<{ text: string; of: typeof value }>();
  const save = useCommand(
    (text: string) => onSave(text).then(() => toast.success('Saved', { id: 'saved', duration: 1500 })),
    {
      inline: true,
    },
  );
  const text = edit?.of === value ? edit.text : String(value);
  const commit = () => {
    if (text.trim() !== String(value).trim() && !save.isPending && !save.isSuccess) save.mutate(text.trim());
  };
  const shared = {
    ...props,
    value: text,
    spellCheck: false,
    'aria-invalid': save.isError,
    onBlur: commit,
    onChange: ({ target }: { target: { value: string } }) => {
      setEdit({ text: target.value, of: value });
      save.reset();
    },
  };
  const onKeyDown = (event: KeyboardEvent) => event.key === 'Enter' && commit();
  return (
    <>
      {multiline ? <Textarea {...shared} /> : <Input type={type} step={step} onKeyDown={onKeyDown} {...shared} />}
      {save.error && (
        <p role="alert" className="w-full text-xs text-danger wrap-anywhere">
          {messageOf(save.error)}
        </p>
      )}
    </>
  );
}

/** For a number whose blank means the default. */
export function numberOrNull(text: string): number | null {
  return text === '' ? null : Number(text);
}
