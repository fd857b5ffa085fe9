import { Menu } from 'lucide-react';
import type { ReactNode } from 'react';
import { createStore } from '../lib/store.ts';
import { IconButton } from './button.tsx';

/** On a narrow screen the sidebar is a drawer, which a page's header opens. */
export const drawerOpen = createStore(false);

export function PageHeader({ title, children }: { title: ReactNode; children?: ReactNode }) {
  return (
    <header className="flex h-12 shrink-0 items-center gap-2 border-b px-2 md:pr-3 md:pl-4">
      <IconButton icon={Menu} label="Open navigation" className="md:hidden" onClick={() => drawerOpen.set(true)} />
      <h1 className="mr-auto shrink-0 text-base font-semibold">{title}</h1>
      {children}
    </header>
  );
}

/** A screen: a header with `actions`, over content that fills the rest. */
export function Page({ title, actions, children }: { title: ReactNode; actions?: ReactNode; children: ReactNode }) {
  return (
    <div className="flex min-h-0 min-w-0 flex-1 flex-col">
      <PageHeader title={title}>{actions}</PageHeader>
      {children}
    </div>
  );
}

/** A column of `Section`s that scrolls. */
export function PageBody({ children }: { children: ReactNode }) {
  return (
    <div className="relative min-h-0 flex-1 overflow-y-auto">
      <div className="mx-auto flex max-w-3xl flex-col gap-8 px-4 py-6 md:px-8 md:py-8">{children}</div>
    </div>
  );
}

interface SectionProps {
  title: string;
  description?: ReactNode;
  actions?: ReactNode;
  /** Each child is a row. */
  children: ReactNode;
}

export function Section({ title, description, actions, children }: SectionProps) {
  return (
    <section>
      <div className="mb-2.5 flex items-end gap-3">
        <div className="min-w-0 flex-1">
          <h2 className="text-base font-medium">{title}</h2>
          {description && <p className="text-muted wrap-anywhere">{description}</p>}
        </div>
        {actions}
      </div>
      <div className="divide-y rounded-lg border bg-raised shadow-card *:px-4 *:py-3">{children}</div>
    </section>
  );
}

/** Names and values. A fact without a value is left out. */
export function Facts({ facts }: { facts: Record<string, ReactNode> }) {
  return (
    <dl className="grid grid-cols-[5.5rem_minmax(0,1fr)] sm:grid-cols-[7rem_minmax(0,1fr)] items-baseline gap-x-4 gap-y-2">
      {Object.entries(facts).map(
        ([name, value]) =>
          value && (
            <div key={name} className="contents">
              <dt className="text-muted">{name}</dt>
              <dd className="wrap-anywhere">{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}
