import { useStore } from '../lib/store.ts';
import { useStored } from '../lib/stored.ts';
import { theme } from '../lib/theme.ts';
import { Field, Select, Switch } from '../ui/fields.tsx';
import { Section } from '../ui/page.tsx';

const THEMES = [
  { value: 'system', label: 'Follow the system' },
  { value: 'light', label: 'Light' },
  { value: 'dark', label: 'Dark' },
] as const;

export function AppearanceSettings() {
  const [wide, setWide] = useStored('task.wide', false);
  return (
    <Section title="Appearance" description="These apply to this browser.">
      <Field inline label="Theme">
        <Select className="w-48" value={useStore(theme)} options={THEMES} onChange={theme.set} />
      </Field>
      <Field
        inline
        className="max-lg:hidden"
        label="Tasks fill the window"
        hint="Otherwise a task opens beside the board."
      >
        <Switch checked={wide} onChange={setWide} />
      </Field>
    </Section>
  );
}
