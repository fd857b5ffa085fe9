import { Wallet } from 'lucide-react';
import { describeBudget, MEASURES, type Measure } from '../../contracts/budget-text.ts';
import type { Budget, BudgetChange } from '../../contracts/budgets.ts';
import { Field, Input } from '../ui/fields.tsx';
import { PickerButton } from '../ui/picker.tsx';
import { Popover } from '../ui/popover.tsx';

export const MEASURE_LABELS: Record<Measure, string> = { usd: 'US dollars', tokens: 'Tokens', minutes: 'Minutes' };

interface Props {
  value: BudgetChange;
  /** An amount that was emptied is `null`. */
  onChange: (budget: BudgetChange) => void;
}

export function BudgetFields({ value, onChange }: Props) {
  return (
    <fieldset className="grid min-w-0 grid-cols-3 gap-3">
      <legend className="mb-1.5 text-xs text-muted">
        Budget. Reaching any amount pauses the task, and keeps its work.
      </legend>
      {MEASURES.map((measure) => (
        <Field key={measure} label={MEASURE_LABELS[measure]}>
          <Input
            type="number"
            min={0}
            step={measure === 'tokens' ? 1 : 'any'}
            placeholder="None"
            defaultValue={value?.[measure] ?? ''}
            onChange={({ target }) => onChange({ ...value, [measure]: target.value ? target.valueAsNumber : null })}
          />
        </Field>
      ))}
    </fieldset>
  );
}

export function BudgetPicker({ value, onChange }: Props) {
  const amounts: Budget = Object.fromEntries(MEASURES.map((measure) => [measure, value?.[measure] ?? undefined]));
  const trigger = (
    <PickerButton label="Budget" icon={Wallet}>
      {describeBudget(amounts) || 'No budget'}
    </PickerButton>
  );
  return (
    <Popover label="Budget" trigger={trigger} className="w-96">
      <div className="p-3">
        <BudgetFields value={value} onChange={onChange} />
      </div>
    </Popover>
  );
}
