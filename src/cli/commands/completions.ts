import { Argument, type Command } from 'commander';
import { COMPLETION_SCRIPTS, completionTree } from '../completion-scripts.ts';
import { handle } from '../context.ts';
import { examples } from '../help.ts';

type Shell = keyof typeof COMPLETION_SCRIPTS;

export function completionsCommand(program: Command): void {
  program
    .command('completions')
    .description('print a completion script for bash, zsh or fish')
    .addArgument(new Argument('<shell>').choices(Object.keys(COMPLETION_SCRIPTS)))
    .addHelpText(
      'after',
      examples(
        `echo 'eval "$(signalbox completions bash)"' >> ~/.bashrc`,
        `echo 'eval "$(signalbox completions zsh)"' >> ~/.zshrc`,
        'signalbox completions fish > ~/.config/fish/completions/signalbox.fish',
      ),
    )
    .action(
      handle((context, _, shell: Shell) => {
        context.print({ shell, script: COMPLETION_SCRIPTS[shell](completionTree(program)) }, ({ script }) => script);
      }),
    );
}
