import { FileUp, Import } from 'lucide-react';
import { useEffect, useState } from 'react';
import { attempt } from '../data/attempt.ts';
import { IconButton } from '../ui/button.tsx';
import { Menu, MenuItem } from '../ui/menu.tsx';
import { importCommands, openImport } from './open.ts';
import { pickedFromDrop } from './picked-files.ts';

export function ImportItems({ projectId }: { projectId: string }) {
  return importCommands(projectId).map(({ label, icon, run }) => (
    <MenuItem key={label} icon={icon} onSelect={() => attempt(run)}>
      {label}
    </MenuItem>
  ));
}

export function ImportMenu({ projectId }: { projectId: string }) {
  return (
    <Menu trigger={<IconButton icon={Import} label="Import and export" />}>
      <ImportItems projectId={projectId} />
    </Menu>
  );
}

/** Takes files that are dropped on the element around it, which is the board. */
export function DropZone({ projectId }: { projectId: string }) {
  const [anchor, setAnchor] = useState<HTMLElement | null>(null);
  const [isOver, setOver] = useState(false);
  useEffect(() => {
    const board = anchor?.parentElement;
    if (!board) return;
    const onDrag = (event: DragEvent) => {
      if (!event.dataTransfer?.types.includes('Files')) return;
      event.preventDefault();
      const staysInside = event.relatedTarget instanceof Node && board.contains(event.relatedTarget);
      setOver(event.type === 'dragleave' ? staysInside : event.type !== 'drop');
      if (event.type === 'drop') openImport(projectId, pickedFromDrop(event.dataTransfer));
    };
    const listening = new AbortController();
    for (const type of ['dragenter', 'dragover', 'dragleave', 'drop'] as const)
      board.addEventListener(type, onDrag, listening);
    return () => listening.abort();
  }, [anchor, projectId]);
  return (
    <div
      ref={setAnchor}
      hidden={!isOver}
      className="pointer-events-none absolute inset-2 z-30 flex items-center justify-center gap-2 rounded-xl border-2 border-dashed border-accent bg-raised/90 text-base font-medium text-accent"
    >
      <FileUp /> Drop files or a folder to preview the import
    </div>
  );
}
