import { useNavigate, useParams } from '@tanstack/react-router';
import { FolderGit2 } from 'lucide-react';
import { useState } from 'react';
import { useApi } from '../data/api.ts';
import { attempt } from '../data/attempt.ts';
import { useDebounced } from '../lib/hooks.ts';
import { useProjects } from '../projects/current-project.ts';
import { actionsFor } from '../task/actions.ts';
import { STATUSES } from '../task/status.tsx';
import { Dialog, type DialogControl } from '../ui/dialog.tsx';
import { Keys } from '../ui/keys.tsx';
import { type ListItem, SearchList } from '../ui/search-list.tsx';
import { type Command, openPalette, useCommands } from './commands.ts';

function toItem({ label, icon, keys, run }: Command): ListItem {
  return { id: label, label, icon, accessory: keys && <Keys keys={keys} />, onSelect: () => attempt(run) };
}

export default function Palette({ onClose }: DialogControl) {
  const navigate = useNavigate();
  const [search, setSearch] = useState('');
  const q = useDebounced(search.trim(), 80);
  const { taskId = '' } = useParams({ strict: false });
  const task = useApi('GET /tasks/:id', { params: { id: taskId } }, { enabled: taskId !== '' }).data;
  const found = useApi('GET /tasks', { query: { q, order: 'updated', brief: true, limit: 8 } }, { enabled: q !== '' });
  const projects = useProjects().data ?? [];
  const commands = useCommands().filter(({ run }) => run !== openPalette);

  const actions = task ? actionsFor(task).map((action) => toItem({ ...action, run: () => action.run(task) })) : [];
  const tasks = (q === search.trim() ? (found.data?.tasks ?? []) : []).map(({ id, projectId, title, status }) => ({
    id,
    label: title,
    icon: STATUSES[status].icon,
    detail: projects.find((project) => project.id === projectId)?.name,
    onSelect: () => navigate({ to: '/projects/$projectId/tasks/$taskId', params: { projectId, taskId: id } }),
  }));
  const boards = projects.map(({ id, name }) => ({
    id,
    label: name,
    icon: FolderGit2,
    onSelect: () => navigate({ to: '/projects/$projectId', params: { projectId: id } }),
  }));
  return (
    <Dialog title="Search and commands" bare onClose={onClose}>
      <SearchList
        label="Type a command, or search tasks"
        search={search}
        onSearch={setSearch}
        onDone={onClose}
        empty={found.isFetching || q !== search.trim() ? 'Searching…' : undefined}
        groups={[
          { heading: 'This task', items: actions },
          { heading: 'Commands', items: commands.map(toItem) },
          { heading: 'Projects', items: boards },
          { heading: 'Tasks', items: tasks, unfiltered: true },
        ]}
      />
    </Dialog>
  );
}
