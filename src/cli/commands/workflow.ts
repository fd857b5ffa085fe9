import type { Command } from 'commander';
import { stepSummary } from '../../contracts/workflow-steps.ts';
import { handle } from '../context.ts';
import { examples } from '../help.ts';
import { table } from '../terminal/output.ts';
import { oneLine } from '../terminal/text.ts';

export function workflowCommand(program: Command): void {
  program
    .command('workflow')
    .description("list a project's workflows")
    .addHelpText('after', examples('signalbox workflow list', 'signalbox run "add a cache" --workflow review'))
    .command('list', { isDefault: true })
    .alias('ls')
    .description('list the workflows, and where each comes from')
    .option('--base <branch>', 'as on this branch (default: checked out)')
    .action(
      handle(async (context, { base }: { base?: string }) => {
        const params = { id: (await context.project()).id };
        const workflows = await context.call('GET /projects/:id/workflows', { params, query: { branch: base } });
        const rows = workflows.map(({ name, source, steps }) => [
          name,
          source,
          oneLine(steps.map(stepSummary).join(' → ')),
        ]);
        context.print(workflows, () => table(['Name', 'From', 'Steps'], rows));
      }),
    );
}
