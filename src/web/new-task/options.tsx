import { GitBranch, Server } from 'lucide-react';
import type { ComponentType } from 'react';
import type { NewTask } from '../../contracts/tasks.ts';
import { BudgetPicker } from '../auto/budget-fields.tsx';
import { useApi } from '../data/api.ts';
import { AgentPicker } from '../models/agent-picker.tsx';
import { PermissionsPicker } from '../models/permissions-picker.tsx';
import { RaceOption } from '../race/option.tsx';
import { LabelPicker } from '../task/label-picker.tsx';
import { Picker } from '../ui/picker.tsx';
import { WorkflowOption } from '../workflows/option.tsx';

export type TaskDraft = Partial<Omit<NewTask, 'projectId' | 'images' | 'env'>>;

export interface OptionProps {
  projectId: string;
  draft: TaskDraft;
  /** Changes the fields given. */
  onChange: (change: TaskDraft) => void;
}

function AgentOption({ draft, onChange }: OptionProps) {
  if (draft.race) return null;
  return <AgentPicker clearable value={draft} onChange={({ profile, model }) => onChange({ profile, model })} />;
}

function PermissionsOption({ draft, onChange }: OptionProps) {
  const profiles = useApi('GET /profiles', {}).data;
  const profile = profiles?.find(({ name, isDefault }) =>
    draft.profile ? name === draft.profile : isDefault && !draft.model,
  );
  const inherited = profile?.permissions ?? 'full';
  return (
    <PermissionsPicker
      value={draft.permissions ?? inherited}
      onChange={(permissions) => onChange({ permissions: permissions === inherited ? undefined : permissions })}
    />
  );
}

function BaseBranchOption({ projectId, draft, onChange }: OptionProps) {
  const { current, branches = [] } = useApi('GET /projects/:id/branches', { params: { id: projectId } }).data ?? {};
  const chosen = draft.baseBranch ?? current;
  const items = branches.map((branch) => ({
    id: branch,
    label: branch,
    detail: branch === current ? 'checked out' : undefined,
    checked: branch === chosen,
    onSelect: () => onChange({ baseBranch: branch === current ? undefined : branch }),
  }));
  return (
    <Picker label="Base branch" icon={GitBranch} groups={[{ items }]}>
      {chosen ?? 'Base branch'}
    </Picker>
  );
}

function ExecutorOption({ draft, onChange }: OptionProps) {
  const chosen = draft.executor ?? 'local';
  const items = (useApi('GET /executors', {}).data ?? []).map(({ name, kind }) => ({
    id: name,
    label: name,
    detail: kind === name ? undefined : kind,
    checked: name === chosen,
    onSelect: () => onChange({ executor: name }),
  }));
  return (
    <Picker label="Executor" icon={Server} groups={[{ items }]}>
      {chosen}
    </Picker>
  );
}

function LabelsOption({ projectId, draft, onChange }: OptionProps) {
  return <LabelPicker projectId={projectId} value={draft.labels ?? []} onChange={(labels) => onChange({ labels })} />;
}

function BudgetOption({ draft, onChange }: OptionProps) {
  return <BudgetPicker value={draft.budget} onChange={(budget) => onChange({ budget })} />;
}

/** The row of choices under the prompt. */
export const NEW_TASK_OPTIONS: ComponentType<OptionProps>[] = [
  AgentOption,
  PermissionsOption,
  WorkflowOption,
  RaceOption,
  BaseBranchOption,
  ExecutorOption,
  LabelsOption,
  BudgetOption,
];

/** The fields that the next task starts with. */
export const REMEMBERED: (keyof TaskDraft)[] = ['profile', 'model', 'permissions', 'baseBranch', 'executor'];
