import type { CheckResult, ReviewFlag } from '../merging.ts';
import { counted, listSome, listTests, shorten } from '../text.ts';
import { forTask, notFound, refusal } from './define.ts';

/** A task's entry in the merge queue of its base. */
interface Entry {
  id: string;
  baseBranch: string;
  merge?: { kind: 'merge' | 'revert' };
}

const FILES_LISTED = 200;

const failing = (tests: string[] = []) => (tests.length > 0 ? ` Failing: ${listTests(tests)}.` : '');

/** Checks, and what keeps a task off its base. */
export const mergeErrors = {
  noCheck: () =>
    refusal('NO_CHECK', 'This project has no check.', "Set `check` in signalbox.yaml or in the project's settings."),
  nothingToCheck: (id: string) => refusal('NOTHING_TO_CHECK', `${id} has no finished work to check.`, forTask(id)),
  baseNotRed: (id: string) => refusal('BASE_NOT_RED', `${id} is not waiting for its base to pass.`, forTask(id)),
  checkInterrupted: (id: string) =>
    refusal('CHECK_INTERRUPTED', 'The check was interrupted: its worker ended, as when the machine restarts.', {
      ...forTask(id, 'retry'),
      retryable: true,
    }),
  checkFailed: (
    id: string,
    { command, output, baseFails, failedTests }: CheckResult & { failedTests?: string[] },
    repairs: number,
  ) =>
    refusal(
      'CHECK_FAILED',
      `The check \`${command}\` failed${repairs > 0 ? ` after ${counted(repairs, 'repair')}` : ''}.${failing(failedTests)}${baseFails ? ' It fails on the base too.' : ''} The work is kept.`,
      {
        advice: 'Send the agent a hint, or fix the worktree yourself.',
        ...forTask(id, 'retry', 'check'),
        output,
        retryable: true,
      },
    ),
  setupFailed: (command: string, { problem, output }: { problem: string; output: string }) =>
    refusal('SETUP_FAILED', `The setup command \`${command}\` ${problem}.`, {
      advice: "Fix `setup` in signalbox.yaml or in the project's settings, then try again.",
      output,
      retryable: true,
    }),

  mergedCheckFailed: (
    { id, baseBranch, merge }: Entry,
    command: string,
    output: string | undefined,
    failedTests?: string[],
  ) =>
    refusal(
      'CHECK_FAILED',
      `The check \`${command}\` fails on ${baseBranch} ${merge?.kind === 'revert' ? 'without' : 'together with'} this task, so ${baseBranch} was not moved.${failing(failedTests)}`,
      {
        ...(merge?.kind === 'revert' ? { advice: 'Revert what depends on it first.' } : forTask(id, 'resolve')),
        output,
      },
    ),
  flaggedAtLanding: (id: string, { message, files }: ReviewFlag) =>
    refusal('NEEDS_A_PERSON', `It does not land unattended. ${message}`, { ...forTask(id, 'merge'), files }),
  mergeConflict: ({ id, baseBranch, merge }: Entry, files: string[]) =>
    refusal(
      'MERGE_CONFLICT',
      `${merge?.kind === 'revert' ? 'Reverting it' : 'It'} conflicts with ${baseBranch} in ${listSome(files)}. Nothing was changed.`,
      {
        ...(merge?.kind === 'revert'
          ? { advice: 'Ask the agent to undo it.', ...forTask(id, 'send') }
          : forTask(id, 'resolve')),
        files: files.slice(0, FILES_LISTED),
      },
    ),
  rebaseConflict: (commit: string) =>
    refusal(
      'REBASE_CONFLICT',
      `The task's changes merge as a whole, but its commit ${commit.slice(0, 8)} conflicts when replayed alone.`,
      'Merge it with the squash or merge strategy.',
    ),
  conflictMarkers: (id: string, files: string[]) =>
    refusal('CONFLICT_MARKERS', `Conflict markers are left in ${listSome(files)}.`, {
      advice: 'Remove them.',
      ...forTask(id, 'resolve'),
      files,
    }),
  nestedRepository: (id: string, files: string[]) =>
    refusal(
      'NESTED_REPOSITORY',
      `Git would take none of the files in ${listSome(files)}: a folder with its own .git is only pointed to.`,
      {
        advice: 'Remove that .git and run `git rm --cached` on the folder, or make it a submodule.',
        ...forTask(id, 'send'),
        files,
      },
    ),
  commitRefused: (cause: string, output: string, { isLanding }: { isLanding: boolean }) =>
    refusal('COMMIT_REFUSED', `A hook or git refused the commit: ${shorten(cause, 300)}`, {
      advice: /ENOTDIR|Not a directory/.test(cause)
        ? 'The hook takes .git for a folder, and in a worktree it is a file. It should use its argument, or `git rev-parse --git-path`.'
        : 'Fix what it reports, then try again.',
      actions: [{ type: 'resolve' }, ...(isLanding ? [{ type: 'merge_without_hooks' as const }] : [])],
      output,
    }),
  checkChangedFiles: ({ id, baseBranch }: Entry, command: string, files: string[]) =>
    refusal(
      'CHECK_CHANGED_FILES',
      `The check \`${command}\` passed only after changing ${listSome(files)}, so what would land was not tested, and ${baseBranch} was not moved.`,
      {
        advice: 'Make those changes part of the task, or keep the check from writing to tracked files.',
        ...forTask(id, 'resolve'),
        files: files.slice(0, FILES_LISTED),
        output: `The check changes these files. Run it, and keep its changes:\n${files.slice(0, FILES_LISTED).join('\n')}`,
      },
    ),
  caseCollision: ({ id, baseBranch }: Entry, files: string[]) =>
    refusal(
      'MERGE_CONFLICT',
      `It conflicts with ${baseBranch}: this disk can't tell apart ${listSome(files)}. Nothing was changed.`,
      {
        ...forTask(id, 'resolve'),
        files: files.slice(0, FILES_LISTED),
        output: `These names differ only in case. Rename the task's own:\n${files.slice(0, FILES_LISTED).join('\n')}`,
      },
    ),
  linksIntoWorktree: (id: string, files: string[]) =>
    refusal(
      'LINK_INTO_WORKTREE',
      `${listSome(files)} would lead into the task's worktree, which is removed once it lands.`,
      {
        ...forTask(id, 'resolve'),
        files,
        output: `These links have an absolute path into the worktree. Make them relative:\n${files.join('\n')}`,
      },
    ),
  hookAddedCopies: (files: string[]) =>
    refusal('COMMIT_REFUSED', `A hook committed ${listSome(files)}, which \`copy\` only lends to the worktree.`, {
      advice: 'Add them to .gitignore.',
      actions: [{ type: 'merge_without_hooks' }],
      files,
    }),
  filesChanged: (id: string) =>
    refusal(
      'FILES_CHANGED',
      `The files of ${id} are no longer those that were reviewed, so nothing was merged.`,
      forTask(id, 'show_diff'),
    ),
  candidateDiffers: (files: string[]) =>
    refusal('CANDIDATE_DIFFERS', `The commit made there differs from the task in ${listSome(files)}.`),
  parentNotLanded: (id: string, parents: string[]) =>
    refusal('PARENT_NOT_LANDED', `${id} is built on ${listSome(parents)}, which must land first.`, {
      advice: 'Merge them in order.',
      ...forTask(id, 'drop_dependencies'),
      tasks: [id, ...parents],
    }),
  dependencyNotLanded: (id: string, others: string[]) =>
    refusal('DEPENDENCY_NOT_LANDED', `${id} comes after ${listSome(others)}, which did not land.`, {
      ...forTask(id, 'merge'),
      tasks: [id, ...others],
    }),
  notSafe: (id: string) =>
    refusal('NOT_SAFE', `${id} is not among the tasks that are safe to merge unread.`, forTask(id, 'show', 'merge')),
  stackConflict: (id: string, parent: string, files: string[]) =>
    refusal(
      'STACK_CONFLICT',
      `${id} can't be built on ${parent}, which conflicts with the base or with another dependency in ${listSome(files)}.`,
      {
        advice: 'Land its dependencies first.',
        ...forTask(id, 'retry'),
        tasks: [id, parent],
        files: files.slice(0, FILES_LISTED),
      },
    ),
  nothingToMerge: (id: string) =>
    refusal('NOTHING_TO_MERGE', `${id} has changed no files.`, {
      ...forTask(id),
      advice: 'Send it a message, or delete it.',
    }),
  nothingToResolve: (id: string, base: string) =>
    refusal('NOTHING_TO_RESOLVE', `${id} has no conflict with ${base}.`, forTask(id, 'merge')),
  taskNotLanded: (id: string) =>
    refusal('TASK_NOT_LANDED', `${id} has not landed, so there is nothing to revert.`, forTask(id)),

  notALineOrCommit: (subject: string) =>
    notFound('NOT_FOUND', `${shorten(subject, 200)} is not a commit.`, 'Name a commit, or a line as PATH:LINE.'),
  lineHasNoHistory: (path: string, line: number, cause: string) =>
    notFound('NOT_FOUND', `Line ${line} of ${shorten(path, 200)} has no history: ${shorten(cause, 200)}.`),
  noReceipt: (commit: string) =>
    notFound(
      'NO_RECEIPT',
      `Commit ${commit.slice(0, 10)} has no Signalbox note or trailers.`,
      'If it landed in another clone, fetch the notes: git fetch origin refs/notes/signalbox:refs/notes/signalbox',
    ),

  checkRemoved: (id: string) =>
    refusal('NO_CHECK', 'The project no longer has a check, so it does not land unattended.', {
      advice: 'Set a check again.',
      ...forTask(id, 'merge'),
    }),
  autoMergeWithoutCheck: () =>
    refusal('NO_CHECK', 'This project has no check, so auto mode would land work that nothing has tested.', {
      actions: [{ type: 'set_project_setting', name: 'check' }, { type: 'merge_unchecked' }],
    }),
  changesSettings: (id: string) =>
    refusal('NEEDS_A_PERSON', 'It changes signalbox.yaml, so it does not land unattended.', {
      advice: 'Review it.',
      ...forTask(id, 'merge'),
    }),
  hasOpenPullRequest: () =>
    refusal('NEEDS_A_PERSON', 'It has an open pull request, so it does not land here unattended.'),
};
