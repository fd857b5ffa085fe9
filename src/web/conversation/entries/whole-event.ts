import type { Event } from '../../../contracts/events.ts';
import { useApi } from '../../data/api.ts';

/** The event with its whole content, once that has been read; until then, as it came. */
export function useWholeEvent<Brief extends Event | undefined>(event: Brief): Brief {
  const enabled = event?.truncated === true;
  const params = { seq: String(event?.seq) };
  const { data } = useApi('GET /events/:seq', { params }, { enabled, staleTime: Number.POSITIVE_INFINITY });
  return enabled && data ? (data as Brief) : event;
}
