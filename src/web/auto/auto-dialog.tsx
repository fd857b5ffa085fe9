import { Link } from '@tanstack/react-router';
import { describeSpending } from '../../contracts/budget-text.ts';
import { Button, buttonClass } from '../ui/button.tsx';
import { Dialog, type DialogControl } from '../ui/dialog.tsx';
import { Loaded } from '../ui/states.tsx';
import { AutoFields } from './auto-fields.tsx';
import { useAuto } from './data.ts';

export default function AutoDialog({ projectId, onClose }: { projectId: string } & DialogControl) {
  const footer = (
    <>
      <Link to="/settings/{-$tab}" params={{ tab: 'auto' }} className={buttonClass('ghost')} onClick={onClose}>
        Limits and budgets
      </Link>
      <Button data-autofocus onClick={onClose}>
        Done
      </Button>
    </>
  );
  return (
    <Dialog title="Auto mode" onClose={onClose} footer={footer}>
      <Loaded query={useAuto(projectId)}>
        {(auto) => (
          <>
            <AutoFields auto={auto} />
            <p className="rounded-md bg-sunken px-3 py-2 text-xs text-muted">
              {auto.atWork} at work, {auto.held} held, {auto.backlog.toLocaleString('en')} in the backlog. Spent today:{' '}
              {describeSpending(auto.budgets.spentToday)}.
            </p>
          </>
        )}
      </Loaded>
    </Dialog>
  );
}
