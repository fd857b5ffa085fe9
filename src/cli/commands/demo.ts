import type { Command } from 'commander';
import { handle } from '../context.ts';
import type { DemoOptions } from '../demo/tour.ts';
import { examples } from '../help.ts';

export function demoCommand(program: Command): void {
  program
    .command('demo')
    .summary('a one-minute tour with a scripted agent; needs no account')
    .description(
      'Follow a task through edits, a failing check, a repair, review and merge. The agent is scripted; the rest is real. It all happens in a temporary folder, which is removed at the end.',
    )
    .option('--unattended', 'merge and leave without waiting for Enter')
    .option('--fast', "leave out the agent's pauses")
    .option('--no-open', 'do not open the browser')
    .addHelpText('after', '\n--json implies all three.')
    .addHelpText('after', examples('signalbox demo', 'signalbox demo --unattended --no-open'))
    .action(
      handle(async ({ json }, options: DemoOptions) => {
        const { runDemo } = await import('../demo/tour.ts');
        await runDemo(json, json ? { unattended: true, fast: true, open: false } : options);
      }),
    );
}
