import type { Command } from 'commander';
import type { Reply } from '../../../contracts/conversations.ts';
import type { Task } from '../../../contracts/tasks.ts';
import { type Context, handle } from '../../context.ts';
import { readTask } from '../../follow/follow-task.ts';
import { chosenOptions } from '../../follow/requests.ts';
import { examples } from '../../help.ts';
import { taskLine } from '../../views/task.ts';

export function replyCommands(task: Command): void {
  task
    .command('approve <id>')
    .description('allow what the task waits for')
    .option('--always', 'allow the like of it from now on')
    .action(
      handle((context, { always }: { always?: boolean }, id: string) =>
        settle(context, id, () => ({ decision: always ? 'allow-always' : 'allow' })),
      ),
    );

  task
    .command('deny <id> [reason]')
    .description("refuse what the task waits for; at a workflow's gate, the reason sends the work back")
    .action(
      handle((context, _, id: string, message?: string) => settle(context, id, () => ({ decision: 'deny', message }))),
    );

  task
    .command('answer <id> <text...>')
    .description("answer the agent's question, in words or with an option's number")
    .addHelpText('after', '\nFor several questions, give one quoted answer for each, or one for all.')
    .addHelpText('after', examples('signalbox task answer ID "use PostgreSQL"', 'signalbox task answer ID 2'))
    .action(
      handle((context, _, id: string, texts: string[]) =>
        settle(context, id, ({ request }) => {
          const questions = request?.kind === 'question' ? request.questions : [];
          const answers = questions.length === 1 ? [texts.join(' ')] : texts;
          const oneEach = answers.length === questions.length;
          return {
            decision: 'answer',
            answers: oneEach ? answers.map((answer, index) => chosenOptions(questions[index], answer)) : answers,
          };
        }),
      ),
    );
}

async function settle(context: Context, id: string, replyTo: (task: Task) => Reply): Promise<void> {
  const task = await readTask(context, id);
  const body = { requestId: task.request?.id, reply: replyTo(task), env: context.env };
  await context.call('POST /conversations/:id/reply', { params: { id: task.id }, body });
  context.print(await readTask(context, task.id), taskLine);
}
