import { Command, CommanderError } from 'commander';
import { version } from '../../package.json';
import { commandGroups } from './commands/index.ts';
import { examples, usageError } from './help.ts';
import { stdout } from './terminal/output.ts';

export async function runProgram(args: string[], json: boolean): Promise<void> {
  let said = '';
  const keep = (text: string) => {
    said += text;
  };
  const program = new Command('signalbox')
    .description('A board for directing coding agents, each in its own git worktree.')
    .usage('[path] | <command> [options]')
    .version(version, '--version', 'print the version')
    .option('--project <path>', 'the repository to use (default: that of the current folder)')
    .option('--json', 'print one JSON value and nothing else')
    .helpOption('-h, --help', 'show help')
    .configureHelp({ showGlobalOptions: true, styleTitle: stdout.colors.bold })
    .configureOutput({ writeOut: keep, writeErr: keep, getOutHasColors: () => !json && stdout.colors.isColorSupported })
    .addHelpText(
      'after',
      examples(
        'signalbox',
        'signalbox demo',
        'signalbox run "fix the failing test" --model sonnet',
        'signalbox task diff ID',
        'signalbox task merge ID',
        'signalbox doctor',
      ),
    );
  for (const [heading, commands] of Object.entries(commandGroups)) {
    program.commandsGroup(heading);
    for (const register of commands) register(program);
  }
  program.helpCommand('help [command]', 'show help for a command');
  throwInsteadOfExiting(program);

  try {
    await program.parseAsync(args, { from: 'user' });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (!json) stdout.write(said);
    else stdout.json(error.code === 'commander.version' ? { version } : { help: said });
  }
}

function throwInsteadOfExiting(command: Command, name = command.name()): void {
  command.exitOverride((error) => {
    if (error.exitCode === 0) throw error;
    const help = `See \`${command.name() === 'open' ? 'signalbox' : name} --help\`.`;
    if (error.code === 'commander.help') {
      const names = command.commands.map((child) => child.name()).join(', ');
      throw usageError(`\`${name}\` needs one of these commands: ${names}.`, help);
    }
    const [problem = '', ...rest] = error.message.replace(/^error: /, '').split(/\n\((Did you mean .*)\)$/);
    const hints = [
      rest[0],
      error.code === 'commander.excessArguments' && 'Put quotes around text that has spaces.',
      error.code === 'commander.unknownOption' &&
        /'-.*\s/.test(problem) &&
        'Put `--` before text that starts with a dash.',
      help,
    ];
    const sentence = problem.replace(/^./, (letter) => letter.toUpperCase()).replace(/\.?$/, '.');
    throw usageError(sentence, hints.filter(Boolean).join(' '));
  });
  for (const child of command.commands) throwInsteadOfExiting(child, `${name} ${child.name()}`);
}
