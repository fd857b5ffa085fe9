import { PROJECT_DEFAULTS } from '../contracts/project-defaults.ts';
import type { ProjectSettings } from '../contracts/projects.ts';
import type { CheckJob, Preparation, ShellCommand, WorkspacePlan } from '../contracts/worker-jobs.ts';

/** An empty command, stored for a project, switches off the one in its file. */
export function projectCommand(
  settings: ProjectSettings,
  name: 'setup' | 'afterSetup' | 'teardown' | 'check' | 'quickCheck',
): ShellCommand | undefined {
  const command = settings[name]?.trim();
  return command
    ? { command, timeoutMs: (settings.commandTimeoutMinutes ?? PROJECT_DEFAULTS.commandTimeoutMinutes) * 60_000 }
    : undefined;
}

/** `from` is the user's checkout. */
export function preparationOf(settings: ProjectSettings, from: string): Preparation {
  return {
    copy: settings.copy?.length ? { from, patterns: settings.copy } : undefined,
    setup: projectCommand(settings, 'setup'),
    afterSetup: projectCommand(settings, 'afterSetup'),
    teardown: projectCommand(settings, 'teardown'),
    cache: settings.cache,
    checkConcurrency: settings.checkConcurrency,
  };
}

/** What runs after each run. A quick check stands in only where a full one follows. */
export function checkAfterRuns(settings: ProjectSettings): (ShellCommand & { quick?: true }) | undefined {
  const [check, quick] = [projectCommand(settings, 'check'), projectCommand(settings, 'quickCheck')];
  return check && quick && quick.command !== check.command ? { ...quick, quick: true } : (check ?? quick);
}

export function checkSpec(workspace: WorkspacePlan, settings: ProjectSettings, command: string): CheckJob {
  const check = projectCommand({ ...settings, check: command }, 'check') ?? { command, timeoutMs: 0 };
  const retries = settings.checkRetries ?? PROJECT_DEFAULTS.checkRetries;
  const isFull = command === settings.check?.trim();
  return { kind: 'check', workspace, check, retries, testReport: (isFull && settings.testReport) || undefined };
}
