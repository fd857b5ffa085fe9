import { Link, useLocation } from '@tanstack/react-router';
import clsx from 'clsx';
import { Keyboard, Search } from 'lucide-react';
import { useCurrentProject } from '../projects/current-project.ts';
import { ProjectSwitcher } from '../projects/project-switcher.tsx';
import { Keys } from '../ui/keys.tsx';
import { openPalette, openShortcuts } from './commands.ts';
import { resolvePath, SIDEBAR_LINKS, type SidebarLink } from './links.ts';

const ROW =
  'flex h-7.5 w-full shrink-0 items-center gap-2.5 rounded-md px-2 font-medium hover:bg-hover pointer-coarse:h-10';

function Count({ useCount }: { useCount: () => number | undefined }) {
  const count = useCount();
  if (!count) return null;
  return (
    <span className="ml-auto min-w-5 rounded-full bg-accent-fill px-1.5 text-center text-[11px]/4.5 text-white tabular-nums">
      {count}
    </span>
  );
}

function NavLink({ link: { label, icon: Icon, path, alsoAt, useCount } }: { link: SidebarLink }) {
  const projectId = useCurrentProject()?.id;
  const here = useLocation({ select: (location) => location.pathname.replace(/\/$/, '') });
  const to = resolvePath(path, projectId);
  if (!to) return null;
  const current = here === to || here.startsWith(`${resolvePath(alsoAt ?? path, projectId)}/`);
  return (
    <Link to={to} activeOptions={{ exact: true }} className={clsx(ROW, current ? 'bg-hover' : 'text-muted')}>
      <Icon /> {label} {useCount && <Count useCount={useCount} />}
    </Link>
  );
}

function links(place: SidebarLink['place']) {
  return SIDEBAR_LINKS.filter((link) => link.place === place).map((link) => <NavLink key={link.label} link={link} />);
}

export function Sidebar() {
  return (
    <nav aria-label="Main" className="flex h-full w-full flex-col gap-px overflow-y-auto p-2 md:pt-4">
      <div className="mb-2">
        <ProjectSwitcher />
      </div>
      <button type="button" className={clsx(ROW, 'text-muted')} onClick={openPalette}>
        <Search /> <span className="mr-auto">Search</span> <Keys keys="mod+k" />
      </button>
      {links('top')}
      <div className="mt-4 mb-auto flex flex-col gap-px pb-4">{links('project')}</div>
      {links('bottom')}
      <button type="button" className={clsx(ROW, 'text-muted pointer-coarse:hidden')} onClick={openShortcuts}>
        <Keyboard /> <span className="mr-auto">Shortcuts</span> <Keys keys="?" />
      </button>
    </nav>
  );
}
