import { Flag } from 'lucide-react';
import type { Task } from '../../contracts/tasks.ts';
import { Badge } from '../ui/badge.tsx';

export function RaceBadge({ task: { id, race } }: { task: Task }) {
  if (!race) return null;
  const place = `${race.attempts.indexOf(id) + 1} of ${race.attempts.length}`;
  return (
    <Badge icon={Flag} tone={race.picked === id ? 'accent' : 'neutral'}>
      {race.picked === id ? `Picked from ${race.attempts.length}` : `Attempt ${place}`}
    </Badge>
  );
}
