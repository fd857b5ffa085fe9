import { GitBranch } from 'lucide-react';
import { useApi } from '../data/api.ts';
import { Picker, type PickerLook } from '../ui/picker.tsx';

interface BaseBranchPickerProps {
  projectId: string;
  /** Without one, it shows the branch that is checked out. */
  value?: string;
  onChange: (branch: string, isCurrent: boolean) => void;
  look?: PickerLook;
}

export function BaseBranchPicker({ projectId, value, onChange, look }: BaseBranchPickerProps) {
  const { current, branches = [] } = useApi('GET /projects/:id/branches', { params: { id: projectId } }).data ?? {};
  const chosen = value ?? current;
  const items = branches.map((branch) => ({
    id: branch,
    label: branch,
    detail: branch === current ? 'checked out' : undefined,
    checked: branch === chosen,
    onSelect: () => onChange(branch, branch === current),
  }));
  return (
    <Picker label="Base branch" icon={GitBranch} look={look} groups={[{ items }]}>
      {chosen ?? 'Base branch'}
    </Picker>
  );
}
