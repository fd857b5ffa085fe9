import { Link, useParams } from '@tanstack/react-router';
import clsx from 'clsx';
import { type LucideIcon, Plus } from 'lucide-react';
import { Suspense } from 'react';
import { providerHealth, providerIcon, useProviders } from '../models/providers.ts';
import { usePageTitle } from '../shell/title.ts';
import { openDialog } from '../ui/dialog.tsx';
import { Page, PageBody } from '../ui/page.tsx';
import { Skeleton } from '../ui/states.tsx';
import { reveal } from '../ui/tabs.tsx';
import { AddAgentDialog } from './add-agent-dialog.tsx';
import { ProviderSettings } from './provider-settings.tsx';
import { SETTINGS_TABS } from './tabs.ts';

const ROW =
  'flex h-7.5 shrink-0 items-center gap-2.5 rounded-md px-2 font-medium whitespace-nowrap hover:bg-hover pointer-coarse:h-9';

function TabLink(props: { id: string; label: string; icon: LucideIcon; current: boolean; ready?: boolean }) {
  return (
    <Link
      to="/settings/{-$tab}"
      params={{ tab: props.id }}
      ref={props.current ? reveal : undefined}
      className={clsx(ROW, props.current ? 'bg-hover' : 'text-muted')}
    >
      <props.icon /> <span className="truncate">{props.label}</span>
      {props.ready && <span title="Ready" className="ml-auto size-1.5 shrink-0 rounded-full bg-success" />}
    </Link>
  );
}

export default function SettingsPage() {
  const { tab: id } = useParams({ from: '/settings/{-$tab}' });
  const providers = useProviders();
  const provider = providers.find(({ name }) => id === `provider-${name}`);
  const awaitsProviders = id?.startsWith('provider-') && providers.length === 0;
  const tab =
    provider || awaitsProviders ? undefined : (SETTINGS_TABS.find((one) => one.id === id) ?? SETTINGS_TABS[0]);
  usePageTitle('Settings');
  return (
    <Page title="Settings">
      <div className="flex min-h-0 flex-1 max-lg:flex-col">
        <nav
          aria-label="Settings"
          className="flex shrink-0 gap-px overflow-auto p-2 max-lg:border-b lg:w-48 lg:flex-col lg:border-r"
        >
          {SETTINGS_TABS.map((one) => (
            <TabLink key={one.id} {...one} current={one === tab} />
          ))}
          <p className="px-2 pt-4 pb-1 text-xs text-muted max-lg:hidden">Providers</p>
          {providers.map((one) => (
            <TabLink
              key={one.name}
              id={`provider-${one.name}`}
              label={one.label}
              icon={providerIcon(one)}
              current={one === provider}
              ready={providerHealth(one).tone === 'success'}
            />
          ))}
          <button type="button" className={clsx(ROW, 'text-muted')} onClick={() => openDialog(AddAgentDialog, {})}>
            <Plus /> Add an agent
          </button>
        </nav>
        <PageBody key={id}>
          <Suspense fallback={<Skeleton />}>
            {provider ? <ProviderSettings provider={provider} /> : tab ? <tab.component /> : <Skeleton />}
          </Suspense>
        </PageBody>
      </div>
    </Page>
  );
}
