import clsx from 'clsx';
import { CircleAlert, CircleCheck, CircleMinus, Pencil, Plus, Trash2 } from 'lucide-react';
import type { ExecutorInfo, ExecutorKindInfo, ExecutorTest } from '../../contracts/executors.ts';
import { toErrorInfo } from '../../contracts/failure.ts';
import { api, useApi } from '../data/api.ts';
import { attempt, useCommand } from '../data/attempt.ts';
import { Message } from '../messages/message.tsx';
import { Badge } from '../ui/badge.tsx';
import { Button, IconButton } from '../ui/button.tsx';
import { confirm, openDialog } from '../ui/dialog.tsx';
import { Section } from '../ui/page.tsx';
import { Loaded } from '../ui/states.tsx';
import { ExecutorDialog } from './executor-dialog.tsx';

const MARKS = {
  ok: { icon: CircleCheck, color: 'text-success', label: 'Works' },
  problem: { icon: CircleAlert, color: 'text-danger', label: 'Problem' },
  absent: { icon: CircleMinus, color: 'text-muted', label: 'Absent' },
};

async function remove(name: string): Promise<void> {
  const question = { title: `Remove ${name}?`, action: 'Remove', danger: true };
  if (!(await confirm({ ...question, description: 'Finished tasks and their logs stay.' }))) return;
  try {
    await api.call('DELETE /executors/:name', { params: { name } });
  } catch (error) {
    const { code, message } = toErrorInfo(error);
    if (code !== 'EXECUTOR_IN_USE') throw error;
    const description = `${message} If you go on, those tasks are stopped, and come to this machine with their last snapshots.`;
    if (await confirm({ ...question, title: `${name} is in use`, description, action: 'Remove anyway' }))
      await api.call('DELETE /executors/:name', { params: { name }, query: { force: true } });
  }
}

function Findings({ test: { findings } }: { test: ExecutorTest }) {
  const hasAgent = findings.slice(3).some(({ state }) => state !== 'absent');
  const absent = findings.filter(({ state }) => state === 'absent' && hasAgent);
  const rest: ExecutorTest['findings'] = absent.length
    ? [{ subject: 'Not installed', state: 'absent', detail: absent.map(({ subject }) => subject).join(', ') }]
    : [];
  return (
    <ul className="mt-3 flex flex-col gap-1.5 rounded-md bg-sunken px-3 py-2.5">
      {[...findings.filter((finding) => !absent.includes(finding)), ...rest].map(({ subject, state, detail, fix }) => {
        const { icon: Icon, color, label } = MARKS[state];
        return (
          <li key={subject} className="flex gap-2">
            <Icon role="img" aria-hidden={false} aria-label={label} className={clsx('mt-[3px] shrink-0', color)} />
            <span className="w-22 shrink-0 font-medium wrap-anywhere">{subject}</span>
            <div className="min-w-0 flex-1 wrap-anywhere">
              <Message text={detail} />
              {fix && (
                <p className="text-muted">
                  <Message text={fix} />
                </p>
              )}
            </div>
          </li>
        );
      })}
    </ul>
  );
}

function ExecutorRow({ executor, kinds }: { executor: ExecutorInfo; kinds: ExecutorKindInfo[] }) {
  const { name, kind, capacity, builtIn } = executor;
  const test = useCommand(() => api.call('POST /executors/:name/test', { params: { name }, body: {} }));
  return (
    <section aria-label={name}>
      <div className="flex items-center gap-1">
        <div className="min-w-0 flex-1">
          <div className="flex flex-wrap items-center gap-x-2">
            <h3 className="font-medium wrap-anywhere">{name}</h3>
            {!builtIn && <Badge>{kinds.find((other) => other.kind === kind)?.label}</Badge>}
            <span role="status" className="flex">
              {test.data && (
                <Badge tone={test.data.ok ? 'success' : 'danger'}>{test.data.ok ? 'Ready' : 'Not ready'}</Badge>
              )}
            </span>
          </div>
          <p className="text-xs text-muted wrap-anywhere">
            {executor.address}
            {capacity && ` · up to ${capacity} at once`}
          </p>
        </div>
        {!builtIn && <IconButton icon={Trash2} label="Remove" onClick={() => attempt(() => remove(name))} />}
        <IconButton icon={Pencil} label="Edit" onClick={() => openDialog(ExecutorDialog, { executor, kinds })} />
        <Button className="ml-1" busy={test.isPending} onClick={() => test.mutate()}>
          Test
        </Button>
      </div>
      {test.data && <Findings test={test.data} />}
    </section>
  );
}

export default function ExecutorSettings() {
  const executors = useApi('GET /executors', {});
  return (
    <Loaded query={useApi('GET /executor-kinds', {})}>
      {(kinds) => (
        <Section
          title="Executors"
          description="Where a task’s agent, setup and checks run. Its work always comes back to your repository."
          actions={
            <Button icon={Plus} onClick={() => openDialog(ExecutorDialog, { kinds })}>
              Add
            </Button>
          }
        >
          <Loaded query={executors}>
            {(all) => all.map((executor) => <ExecutorRow key={executor.name} executor={executor} kinds={kinds} />)}
          </Loaded>
        </Section>
      )}
    </Loaded>
  );
}
