import type { ComponentProps } from 'react';
import { useCommand } from '../data/attempt.ts';
import { Button } from '../ui/button.tsx';

/** Busy while `run` is under way. A refusal becomes a toast. */
export function CommandButton({ run, ...props }: ComponentProps<typeof Button> & { run: () => Promise<unknown> }) {
  const command = useCommand(run);
  return <Button busy={command.isPending} onClick={() => command.mutate()} {...props} />;
}
