import { Link } from '@tanstack/react-router';
import { useState } from 'react';
import { useApi } from '../data/api.ts';
import { ModelLabel } from '../models/model-label.tsx';
import { StatusIcon } from '../task/status.tsx';
import { Button } from '../ui/button.tsx';
import { SearchInput } from '../ui/fields.tsx';
import { Loaded } from '../ui/states.tsx';
import { Ago } from '../ui/time.tsx';

const PAGE_SIZE = 50;

export function ChatHistory({ projectId, onOpen }: { projectId: string; onOpen: () => void }) {
  const query = useApi('GET /chats', { query: { projectId } });
  const [search, setSearch] = useState('');
  const [shown, setShown] = useState(PAGE_SIZE);
  return (
    <Loaded query={query}>
      {(all) => {
        if (all.length === 0)
          return <p className="px-4 py-8 text-center text-xs text-muted">Your chats are kept here.</p>;
        const chats = all.filter(({ title }) => title.toLowerCase().includes(search.trim().toLowerCase()));
        return (
          <>
            <SearchInput
              label="Search chats"
              className="m-2"
              value={search}
              onChange={(event) => setSearch(event.target.value)}
            />
            <nav aria-label="Chats" className="relative min-h-0 flex-1 overflow-y-auto px-2 pb-2">
              {chats.length === 0 && <p className="py-6 text-center text-xs text-muted">No title matches.</p>}
              {chats.slice(0, shown).map((chat) => (
                <Link
                  key={chat.id}
                  to="/projects/$projectId/chats/{-$chatId}"
                  params={{ projectId, chatId: chat.id }}
                  onClick={onOpen}
                  className="mb-px block rounded-md px-2.5 py-1.5 hover:bg-hover aria-[current=page]:bg-hover"
                >
                  <span className="flex items-center justify-between gap-2">
                    <span className="truncate font-medium">{chat.title}</span>
                    {chat.status !== 'idle' && <StatusIcon status={chat.status} />}
                  </span>
                  <span className="flex justify-between gap-2">
                    <ModelLabel conversation={chat} /> <Ago time={chat.updatedAt} />
                  </span>
                </Link>
              ))}
              {chats.length > shown && (
                <Button variant="ghost" onClick={() => setShown(shown + PAGE_SIZE)}>
                  Show older
                </Button>
              )}
            </nav>
          </>
        );
      }}
    </Loaded>
  );
}
