import clsx from 'clsx';
import { ChevronDown, Search } from 'lucide-react';
import { type ComponentProps, createContext, type ReactNode, use, useId } from 'react';

export const controlClass = 'rounded-md border border-line-strong bg-raised px-2.5 text-sm disabled:opacity-60';

const FieldContext = createContext<{ id?: string; 'aria-describedby'?: string }>({});

/** What ties a control to the `Field` around it. */
export function useFieldProps() {
  return use(FieldContext);
}

interface FieldProps {
  label: string;
  hint?: ReactNode;
  /** The control stands beside the label, as in a list of settings. */
  inline?: boolean;
  className?: string;
  children: ReactNode;
}

export function Field({ label, hint, inline, className, children }: FieldProps) {
  const id = useId();
  const hintId = hint ? `${id}-hint` : undefined;
  const name = (
    <label htmlFor={id} className="font-medium">
      {label}
    </label>
  );
  const help = hint && (
    <p id={hintId} className="text-xs text-muted">
      {hint}
    </p>
  );
  return (
    <FieldContext value={{ id, 'aria-describedby': hintId }}>
      {inline ? (
        <div className={clsx('flex flex-wrap items-center justify-between gap-x-6 gap-y-2', className)}>
          <div className="min-w-40 flex-1">
            {name}
            {help}
          </div>
          {children}
        </div>
      ) : (
        <div className={clsx('flex min-w-0 flex-col gap-1.5', className)}>
          {name}
          {children}
          {help}
        </div>
      )}
    </FieldContext>
  );
}

export function Input({ className, ...props }: ComponentProps<'input'>) {
  return (
    <input
      autoComplete="off"
      spellCheck={false}
      className={clsx(controlClass, 'h-8 min-w-0 pointer-coarse:h-9', className)}
      {...useFieldProps()}
      {...props}
    />
  );
}

export function Textarea({ className, ...props }: ComponentProps<'textarea'>) {
  return (
    <textarea
      className={clsx(controlClass, 'field-sizing-content max-h-80 min-h-16 w-full py-1.5', className)}
      {...useFieldProps()}
      {...props}
    />
  );
}

export function SearchInput({ label, className, ...props }: ComponentProps<'input'> & { label: string }) {
  return (
    <div className={clsx('relative flex min-w-0 items-center', className)}>
      <Search className="pointer-events-none absolute left-2 text-muted" />
      <input
        type="search"
        aria-label={label}
        placeholder={label}
        maxLength={500}
        className="h-7 w-full rounded-md border bg-raised pr-2 pl-7 text-ellipsis pointer-coarse:h-9"
        onKeyDown={(event) => {
          if (event.key === 'Escape' && !event.currentTarget.value) event.currentTarget.blur();
        }}
        {...props}
      />
    </div>
  );
}

interface SelectProps<Value extends string> extends Omit<ComponentProps<'select'>, 'value' | 'onChange'> {
  value: Value;
  options: readonly { value: Value; label: string; disabled?: boolean }[];
  onChange: (value: Value) => void;
}

/** For a short, fixed list. A long one, or one to search, is a `Picker`. */
export function Select<Value extends string>({ options, onChange, className, ...props }: SelectProps<Value>) {
  return (
    <div className={clsx('relative flex min-w-0 items-center', className)}>
      <select
        className={clsx(controlClass, 'h-8 w-full appearance-none truncate pr-7 pointer-coarse:h-9')}
        onChange={(event) => onChange(event.target.value as Value)}
        {...useFieldProps()}
        {...props}
      >
        {options.map(({ value, label, disabled }) => (
          <option key={value} value={value} disabled={disabled}>
            {label}
          </option>
        ))}
      </select>
      <ChevronDown className="pointer-events-none absolute right-2 text-muted" />
    </div>
  );
}

export function Checkbox({ className, ...props }: ComponentProps<'input'>) {
  return <input type="checkbox" className={clsx('size-3.5 shrink-0 accent-accent-fill', className)} {...props} />;
}

interface ChoiceProps extends ComponentProps<'input'> {
  type?: 'checkbox' | 'radio';
}

/** A checkbox or radio button with its label. */
export function Choice({ type = 'checkbox', className, children, ...props }: ChoiceProps) {
  return (
    <label className={clsx('flex items-start gap-2.5', className)}>
      <input type={type} className="mt-[3px] size-3.5 shrink-0 accent-accent-fill" {...props} />
      <span className="min-w-0 flex-1">{children}</span>
    </label>
  );
}

interface SwitchProps extends Omit<ComponentProps<'button'>, 'onChange'> {
  checked: boolean;
  onChange: (checked: boolean) => void;
}

export function Switch({ checked, onChange, ...props }: SwitchProps) {
  return (
    <button
      type="button"
      role="switch"
      aria-checked={checked}
      onClick={() => onChange(!checked)}
      className="group h-5 w-8.5 shrink-0 rounded-full bg-line-strong p-0.5 outline-offset-2 disabled:opacity-50 aria-checked:bg-accent-fill"
      {...useFieldProps()}
      {...props}
    >
      <span className="block size-4 rounded-full bg-white shadow-card transition-transform group-aria-checked:translate-x-3.5" />
    </button>
  );
}
