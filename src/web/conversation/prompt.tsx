import type { ImageRef } from '../../contracts/conversations.ts';
import { useApi } from '../data/api.ts';
import { Button } from '../ui/button.tsx';
import { Ago } from '../ui/time.tsx';
import { Thumbnail } from './images.tsx';

const SHORT_LENGTH = 900;

function StoredImage({ id, name }: ImageRef) {
  const { data } = useApi('GET /images/:id', { params: { id } }, { staleTime: Number.POSITIVE_INFINITY });
  return data ? (
    <Thumbnail image={data} />
  ) : (
    <span className="size-14 truncate rounded-md border p-1 text-xs">{name}</span>
  );
}

interface PromptProps {
  author: string;
  time: string;
  text: string;
  images?: ImageRef[];
  expanded: boolean;
  onExpand: (expanded: boolean) => void;
}

/** What was said to the agent, exactly as it was typed. */
export function Prompt({ author, time, text, images = [], expanded, onExpand }: PromptProps) {
  const long = text.length > SHORT_LENGTH * 1.3;
  return (
    <div className="rounded-lg border bg-raised px-3.5 py-2.5 shadow-card">
      <div className="mb-0.5 flex items-baseline gap-2">
        <span className="font-medium">{author}</span> <Ago time={time} />
      </div>
      <p className="text-base whitespace-pre-wrap wrap-anywhere">
        {long && !expanded ? `${text.slice(0, SHORT_LENGTH)}…` : text}
      </p>
      {long && (
        <Button variant="ghost" className="mt-1 -ml-2.5" onClick={() => onExpand(!expanded)}>
          {expanded ? 'Show less' : 'Show all'}
        </Button>
      )}
      {images.length > 0 && (
        <div className="mt-2 flex flex-wrap gap-2">
          {images.map((image) => (
            <StoredImage key={image.id} {...image} />
          ))}
        </div>
      )}
    </div>
  );
}
