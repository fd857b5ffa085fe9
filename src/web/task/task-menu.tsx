import { Ellipsis } from 'lucide-react';
import { Fragment } from 'react';
import type { Task } from '../../contracts/tasks.ts';
import { attempt } from '../data/attempt.ts';
import { IconButton } from '../ui/button.tsx';
import { Menu, MenuItem, MenuSeparator } from '../ui/menu.tsx';
import { actionsFor } from './actions.ts';

export function TaskMenu({ task, className, tabIndex }: { task: Task; className?: string; tabIndex?: number }) {
  return (
    <Menu trigger={<IconButton icon={Ellipsis} label="Task actions" className={className} tabIndex={tabIndex} />}>
      {actionsFor(task).map(({ label, icon, keys, danger, startsGroup, run }, index) => (
        <Fragment key={label}>
          {startsGroup && index > 0 && <MenuSeparator />}
          <MenuItem icon={icon} keys={keys} danger={danger} onSelect={() => attempt(() => run(task))}>
            {label}
          </MenuItem>
        </Fragment>
      ))}
    </Menu>
  );
}
