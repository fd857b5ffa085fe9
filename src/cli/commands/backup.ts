import { createWriteStream, existsSync, lstatSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { Command } from 'commander';
import type { Restored } from '../../backups/restore-backup.ts';
import type { BackupSummary } from '../../contracts/backups.ts';
import { errors } from '../../contracts/catalog/errors.ts';
import { messageOf } from '../../contracts/failure.ts';
import { formatAgo, formatBytes } from '../../contracts/figures.ts';
import { counted } from '../../contracts/text.ts';
import { type Context, handle } from '../context.ts';
import { repeated } from '../fields.ts';
import { examples } from '../help.ts';
import { whileSpinning } from '../terminal/spinner.ts';
import { oneLine } from '../terminal/text.ts';

export function backupCommands(program: Command): void {
  program
    .command('backup <file>')
    .description("write the whole board, with every task's work, to one file")
    .option('--with-secrets', "also API keys, the webhook's URL and profiles' variables")
    .option('--force', 'replace the file if it exists')
    .addHelpText('after', examples('signalbox backup board.tgz'))
    .action(handle(backup));

  program
    .command('restore <file>')
    .description('put a back-up into an empty data folder')
    .option('--repository <path>', "a project's clone, if it is neither here nor where it was; repeatable", repeated)
    .addHelpText('after', examples('signalbox restore board.tgz --repository ~/code/shop'))
    .action(handle(restore));
}

async function backup(context: Context, options: { withSecrets?: boolean; force?: boolean }, file: string) {
  const path = resolve(file);
  const refuseIfTaken = () => {
    const found = lstatSync(path, { throwIfNoEntry: false });
    if (found && !found.isFile()) throw errors.fileUnwritable(path, 'something that is not a file is there');
    if (found && !options.force) throw errors.backupExists(path);
  };
  // The file gets its name only once all of it has been read back.
  const draft = `${path}.${process.pid}.part`;
  const download = async () => {
    refuseIfTaken();
    writeFileSync(draft, '', { mode: 0o600, flag: 'wx' });
    const reply = await (await context.client()).open('POST /backup', { body: { withSecrets: options.withSecrets } });
    await pipeline(reply.body ?? [], createWriteStream(draft));
    const { summary } = await (await import('../../backups/archive.ts')).readArchive(draft);
    refuseIfTaken();
    renameSync(draft, path);
    return summary;
  };
  const summary = await whileSpinning('Backing up', download()).catch((error: unknown) => {
    if (existsSync(draft)) rmSync(draft);
    throw error instanceof Error && 'syscall' in error ? errors.fileUnwritable(path, messageOf(error)) : error;
  });
  const { size: bytes } = statSync(path);
  const holds = `${counted(summary.tasks, 'task')} of ${counted(summary.projects, 'project')}`;
  context.print({ path, bytes, ...summary }, () =>
    lines(`Wrote ${file} (${formatBytes(bytes)}): ${holds}.`, ...gapsOf(summary)),
  );
}

async function restore(context: Context, { repository = [] }: { repository?: string[] }, file: string) {
  const { restoreBackup } = await import('../../backups/restore-backup.ts');
  const places = { repositories: repository.map((path) => resolve(path)), folder: context.projectFolder };
  context.print(await whileSpinning('Restoring', restoreBackup(resolve(file), context.home, places)), describe);
}

function describe(restored: Restored): string {
  return lines(
    `Restored ${counted(restored.tasks, 'task')} into ${restored.home}, from a back-up made ${formatAgo(restored.createdAt)}.`,
    ...restored.projects.flatMap(({ name, path, remarks }) => [
      path
        ? `${name} is at ${path}.`
        : `No clone of ${name} was found. Run \`signalbox\` in one, and its tasks get their files.`,
      ...remarks,
    ]),
    ...gapsOf(restored),
    'Tasks that were under way are stopped, and auto mode is off. Schedules go on: see `signalbox schedule list`.',
  );
}

function gapsOf({ leftOut, warnings }: Pick<BackupSummary, 'leftOut' | 'warnings'>): string[] {
  return [
    ...(leftOut.length > 0 ? [`Left out: ${leftOut.join(', ')}.`] : []),
    ...warnings.map((text) => `Warning: ${text}`),
  ];
}

const lines = (...texts: string[]) => texts.map((text) => oneLine(text)).join('\n');
