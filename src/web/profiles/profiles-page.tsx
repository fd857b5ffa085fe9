import { Copy, Ellipsis, Plus, Star, Trash2, Undo2 } from 'lucide-react';
import { useState } from 'react';
import { profileThinks } from '../../contracts/profile-model.ts';
import type { Profile } from '../../contracts/profiles.ts';
import { api, useApi } from '../data/api.ts';
import { attempt, useCommand } from '../data/attempt.ts';
import { isUnadvertised, ThinkingBadge, UnadvertisedBadge, useModelLists } from '../models/model-list.tsx';
import { PERMISSIONS } from '../models/options.ts';
import { providerIcon, useProvider } from '../models/providers.ts';
import { usePageTitle } from '../shell/title.ts';
import { Badge } from '../ui/badge.tsx';
import { Button, IconButton } from '../ui/button.tsx';
import { confirm, Dialog, type DialogControl, openDialog } from '../ui/dialog.tsx';
import { Field, Input } from '../ui/fields.tsx';
import { Menu, MenuItem } from '../ui/menu.tsx';
import { Page, PageBody, Section } from '../ui/page.tsx';
import { InlineError, Loaded } from '../ui/states.tsx';
import { ProfileDialog } from './profile-dialog.tsx';

/** The server makes the copy, since only it has the secrets. */
function DuplicateDialog({ copyOf, onClose }: { copyOf: string } & DialogControl) {
  const [name, setName] = useState(`${copyOf}-copy`);
  const save = useCommand(() => api.call('POST /profiles', { body: { name: name.trim(), copyOf } }).then(onClose), {
    inline: true,
  });
  const footer = (
    <Button type="submit" variant="primary" busy={save.isPending}>
      Duplicate
    </Button>
  );
  return (
    <Dialog title={`Duplicate ${copyOf}`} size="small" onClose={onClose} onSubmit={() => save.mutate()} footer={footer}>
      <Field label="Name">
        <Input required value={name} onChange={({ target }) => setName(target.value)} />
      </Field>
      <InlineError error={save.error} />
    </Dialog>
  );
}

async function remove({ name, builtIn }: Profile): Promise<void> {
  const question = builtIn
    ? { title: `Reset ${name}?`, description: 'It returns to how it came.', action: 'Reset' }
    : { title: `Delete ${name}?`, description: 'This can’t be undone.', action: 'Delete', danger: true };
  if (await confirm(question)) await api.call('DELETE /profiles/:name', { params: { name } });
}

function ProfileRow({ profile }: { profile: Profile }) {
  const { name, builtIn, isDefault } = profile;
  const provider = useProvider(profile.provider);
  const list = useModelLists(provider ? [provider] : [])(provider);
  const Icon = providerIcon(provider);
  const facts = [
    provider?.label ?? profile.provider,
    profile.model ?? provider?.config.defaultModel ?? 'its default model',
    PERMISSIONS.find(({ value }) => value === profile.permissions && value !== 'full')?.label,
    profile.description,
  ];
  const makeDefault = () => api.call('PATCH /settings', { body: { defaultProfile: name } });
  return (
    <div className="flex items-center gap-1">
      <Icon className="mr-2.5 size-4 text-muted" />
      <div className="min-w-0 flex-1">
        <div className="flex flex-wrap items-center gap-1.5">
          <h3 className="mr-1 truncate font-medium">{name}</h3>
          {isDefault && <Badge tone="accent">Default</Badge>}
          {provider && profileThinks(profile, provider.capabilities, list?.models) && <ThinkingBadge />}
          {provider && isUnadvertised(provider, list, profile.model) && <UnadvertisedBadge />}
        </div>
        <p className="text-xs text-muted wrap-anywhere">{facts.filter(Boolean).join(' · ')}</p>
      </div>
      <Button variant="ghost" aria-label={`Edit ${name}`} onClick={() => openDialog(ProfileDialog, { profile })}>
        Edit
      </Button>
      <Menu trigger={<IconButton icon={Ellipsis} label={`Actions for ${name}`} />}>
        <MenuItem icon={Star} disabled={isDefault} onSelect={() => attempt(makeDefault)}>
          Make it the default
        </MenuItem>
        <MenuItem icon={Copy} onSelect={() => openDialog(DuplicateDialog, { copyOf: name })}>
          Duplicate
        </MenuItem>
        <MenuItem icon={builtIn ? Undo2 : Trash2} danger={!builtIn} onSelect={() => attempt(() => remove(profile))}>
          {builtIn ? 'Reset' : 'Delete'}
        </MenuItem>
      </Menu>
    </div>
  );
}

export default function ProfilesPage() {
  usePageTitle('Profiles');
  const rows = (profiles: Profile[], builtIn: boolean) =>
    profiles
      .filter((profile) => profile.builtIn === builtIn)
      .map((profile) => <ProfileRow key={profile.name} profile={profile} />);
  const add = (
    <Button variant="primary" icon={Plus} onClick={() => openDialog(ProfileDialog, {})}>
      New profile
    </Button>
  );
  return (
    <Page title="Profiles" actions={add}>
      <Loaded query={useApi('GET /profiles', {})}>
        {(profiles) => (
          <PageBody>
            <Section
              title="Your profiles"
              description="A saved choice of provider, model, permissions and instructions."
            >
              {profiles.every(({ builtIn }) => builtIn) && (
                <p className="text-muted">None yet. Make one, or duplicate a built-in profile.</p>
              )}
              {rows(profiles, false)}
            </Section>
            <Section title="Built in">{rows(profiles, true)}</Section>
          </PageBody>
        )}
      </Loaded>
    </Page>
  );
}
