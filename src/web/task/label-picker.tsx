import { Plus, Tag } from 'lucide-react';
import { useApi } from '../data/api.ts';
import { Picker, type PickerLook } from '../ui/picker.tsx';

interface LabelPickerProps {
  projectId: string;
  value: string[];
  onChange: (labels: string[]) => void;
  look?: PickerLook;
}

export function LabelPicker({ projectId, value, onChange, look }: LabelPickerProps) {
  const inUse = useApi('GET /projects/:id/labels', { params: { id: projectId } });
  const labels = [...new Set([...(inUse.data ?? []), ...value])];
  const toggle = (label: string) => () =>
    onChange(value.includes(label) ? value.filter((other) => other !== label) : [...value, label]);
  return (
    <Picker
      label="Labels"
      icon={Tag}
      look={look}
      multiple
      empty="Type a name to make a label."
      onOpen={() => void inUse.refetch()}
      groups={(search) => [
        {
          items: labels.map((label) => ({ id: label, label, checked: value.includes(label), onSelect: toggle(label) })),
        },
        {
          unfiltered: true,
          items:
            search && !labels.includes(search)
              ? [{ id: `new ${search}`, label: `Make “${search}”`, icon: Plus, onSelect: toggle(search) }]
              : [],
        },
      ]}
    >
      {value.join(', ') || (look === 'field' ? 'None' : 'Labels')}
    </Picker>
  );
}
