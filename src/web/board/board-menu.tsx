import { Ellipsis, ListTree, Zap } from 'lucide-react';
import { openAutoMode } from '../auto/data.ts';
import { ImportItems } from '../import/board-parts.tsx';
import { IconButton } from '../ui/button.tsx';
import { Menu, MenuItem, MenuSeparator } from '../ui/menu.tsx';
import { openBreakdown } from '../workflows/open.tsx';

/** The header's controls, where the board is too narrow for them. */
export function BoardMenu({ projectId }: { projectId: string }) {
  return (
    <Menu trigger={<IconButton icon={Ellipsis} label="Board actions" />}>
      <MenuItem icon={Zap} onSelect={() => openAutoMode(projectId)}>
        Auto mode
      </MenuItem>
      <MenuItem icon={ListTree} onSelect={() => openBreakdown(projectId)}>
        Break down
      </MenuItem>
      <MenuSeparator />
      <ImportItems projectId={projectId} />
    </Menu>
  );
}
