import type { Warning } from '../../contracts/actions.ts';
import { errors } from '../../contracts/catalog/errors.ts';
import { gaps } from '../../contracts/catalog/gaps.ts';
import { toErrorInfo } from '../../contracts/failure.ts';
import type { Trial, TrialRequest } from '../../contracts/onboarding.ts';
import type { ProjectSettings } from '../../contracts/projects.ts';
import { PORT_VARIABLE, TASK_ID_VARIABLE } from '../../contracts/task-access.ts';
import type { Tried } from '../../contracts/worker-jobs.ts';
import { testSideAt } from '../../evidence/test-side.ts';
import { whenStarted } from '../../executors/when-started.ts';
import { branchTip, currentBranch, treeOf } from '../../git/repository.ts';
import { countingGap, describeTrial, testsRan } from '../../onboarding/findings.ts';
import { counting, unprotected, usesPullRequests } from '../../onboarding/proposal.ts';
import { suggestionAt } from '../../onboarding/suggested-check.ts';
import { onAbort } from '../../platform/async.ts';
import { withChange } from '../../platform/changes.ts';
import { newId } from '../../platform/ids.ts';
import { freePortBlock } from '../../platform/port-blocks.ts';
import { checkSpec } from '../../projects/commands.ts';
import type { Environments } from '../catalogs/environments.ts';
import { type Executors, LOCAL } from '../catalogs/executors.ts';
import type { CheckResults } from '../checks/check-results.ts';
import type { CleanChecks } from '../checks/clean-checks.ts';
import type { Budgets } from '../limits/budgets.ts';
import type { Forges } from '../projects/forges.ts';
import type { Projects } from '../projects/projects.ts';
import type { AutoMode } from '../scheduling/auto-mode.ts';
import { Service } from '../service.ts';
import type { Leases } from '../transport/leases.ts';
import type { Workers } from '../transport/workers.ts';
import type { ExecutorCleanup } from '../worktrees/executor-cleanup.ts';
import type { Worktrees } from '../worktrees/worktrees.ts';

/** Proposes a project's settings, tries them on its base, and says what they leave unprotected. */
export class Onboarding extends Service<{
  environments: Environments;
  projects: Projects;
  forges: Forges;
  executors: Executors;
  leases: Leases;
  workers: Workers;
  worktrees: Worktrees;
  executorCleanup: ExecutorCleanup;
  budgets: Budgets;
  checkResults: CheckResults;
  cleanChecks: CleanChecks;
  autoMode: AutoMode;
}> {
  /** By project, the last. A restart forgets them. */
  readonly trials = new Map<string, Trial>();
  readonly #stoppers = new Map<string, () => Promise<unknown>>();

  async suggestedCheck(id: string, branch?: string) {
    const { git, commit, settings } = await this.#base(id, branch);
    const suggestion = commit ? await suggestionAt(git, commit, settings) : undefined;
    return { hasCheck: Boolean(settings.check?.trim()), suggestion };
  }

  /** Returns once it has a proposal. The try can take longer than a request may. */
  async start(id: string, { env: _, executor = LOCAL, dryRun, ...given }: TrialRequest): Promise<Trial> {
    const { git, base, commit, settings: before } = await this.#base(id);
    if (!commit) throw errors.noSuggestion('The repository has no commit to try a check on.', 'Make a first commit.');
    const suggested = await suggestionAt(git, commit, { ...withChange(before, given), check: undefined });
    if (suggested?.settings.check) suggested.settings.check = counting(suggested.settings.check);
    const isOwn = before.check !== undefined && given.check === undefined;
    const proposed: ProjectSettings = withChange(isOwn ? {} : { ...suggested?.settings }, given);
    const rules = { ...before, ...proposed };
    if (!rules.check?.trim())
      throw errors.noSuggestion(
        "No check can be proposed from the repository's files.",
        'Name the command that tests it.',
      );
    const side = await testSideAt(git, commit, rules);
    const risky = before.protect ? [] : unprotected(side.paths, rules, side.has);
    if (risky.length > 0) proposed.protect = risky;
    if (!rules.land)
      proposed.land =
        (await usesPullRequests(git, commit)) && !(await this.#forgeTrouble(id)) ? 'pull-request' : 'local';
    const trouble = given.land === 'pull-request' && (await this.#forgeTrouble(id));
    if (trouble) throw trouble;
    const { name } = this.deps.executors.get(executor);
    const settings = { ...before, ...proposed };
    const site = { projectId: id, executor: name };
    const key = await this.deps.cleanChecks.keyOf(site, settings, rules.check.trim(), await treeOf(git, commit));
    // Other commands take the place of those that are being tried. A plain request follows them.
    if (Object.values(given).some((value) => value !== undefined)) await this.stop(id);
    const running = this.trials.get(id);
    if (running?.state === 'running') return running;

    const trial: Trial = { state: 'running', base, proposed, saved: false, findings: [] };
    const stopper = new AbortController();
    const finish = (tried: Tried): Trial => {
      stopper.signal.throwIfAborted();
      const { checked, setupMs, checkMs } = tried;
      // A failure with no test in it is more likely a wrong guess at the command than a red base.
      const saved = !dryRun && (checked.passed || Boolean(testsRan(tried)));
      if (saved) this.deps.projects.change(id, { settings: proposed });
      if (saved) this.deps.checkResults.noteTried(id, key, checked);
      const findings = describeTrial(tried, base, settings, side.paths.filter(side.isTest));
      const figures = { setupMs, checkMs, testsRan: checked.tests?.ran, output: checked.output || undefined };
      return { ...trial, ...figures, state: checked.passed ? 'passed' : 'red', saved, findings };
    };
    this.trials.set(id, trial);
    const ended = this.#try(id, commit, settings, name, stopper.signal)
      .then(finish)
      .catch((error): Trial => ({ ...trial, state: 'failed', error: toErrorInfo(stopper.signal.reason ?? error) }))
      .then((outcome) => this.trials.set(id, outcome));
    this.#stoppers.set(id, () => Promise.all([stopper.abort(errors.trialStopped()), ended]));
    return trial;
  }

  /** Resolves once nothing of the try is left. */
  async stop(id: string): Promise<Trial | undefined> {
    await this.#stoppers.get(id)?.();
    return this.trials.get(id);
  }

  async gaps(id: string): Promise<Warning[]> {
    const { checkResults, autoMode, budgets } = this.deps;
    const { git, commit, settings } = await this.#base(id);
    const side = commit && settings.check?.trim() ? await testSideAt(git, commit, settings) : undefined;
    const risky = side ? unprotected(side.paths, settings, side.has) : [];
    const checked = checkResults.latest(id);
    const { executors } = autoMode.settings(id);
    const { day, task } = budgets.view(id);
    return [
      !side && gaps.noCheck(),
      side && !side.paths.some(side.isTest) && gaps.noTests(),
      side && (checked ? countingGap(checked.tests) : gaps.notTried()),
      risky.length > 0 && gaps.unprotected(risky),
      (executors.length === 0 || executors.includes(LOCAL)) && gaps.unconfined(),
      Object.values({ ...day, ...task }).every((amount) => amount === undefined) && gaps.noBudget(),
    ].flatMap((gap) => gap || []);
  }

  async #base(id: string, branch?: string) {
    const git = this.deps.projects.git(id);
    const commit = await (branch ? branchTip(git, branch) : git.ask(['rev-parse', '--verify', 'HEAD']));
    const base = branch ?? (await currentBranch(git)) ?? 'HEAD';
    return { git, base, commit, settings: await this.deps.projects.settingsAt(id, commit) };
  }

  async #forgeTrouble(projectId: string): Promise<unknown> {
    const reading = this.deps.forges.open({ projectId }).then((forge) => forge.issues({}, 1));
    return reading.then(
      () => undefined,
      (error: unknown) => error,
    );
  }

  async #try(
    id: string,
    head: string,
    settings: ProjectSettings,
    executor: string,
    signal: AbortSignal,
  ): Promise<Tried> {
    const { projects, executors, workers, worktrees, executorCleanup, environments, leases } = this.deps;
    const name = `trial_${newId(6)}`;
    const address = executors.addressOf({ id: `test-${newId(6)}`, executor });
    const taken = new Set(leases.list().map(({ port }) => port));
    const port = await freePortBlock(taken, { probe: executors.get(executor).onThisMachine });
    const baseEnv = { ...(await environments.of(id)), [TASK_ID_VARIABLE]: name, [PORT_VARIABLE]: String(port) };
    const where = { id: name, repository: projects.get(id).path, path: `candidates/${name}`, head };
    const workspace = { ...where, ...worktrees.preparation(id, settings) };
    const teardown = workspace.teardown && { ...workspace.teardown, id: name, head };
    const job = { ...checkSpec(workspace, settings, settings.check?.trim() ?? ''), baseEnv, teardown };
    const attempt = () => {
      signal.throwIfAborted();
      const forget = onAbort(signal, () => workers.call(address, 'workspace.stopTry', { id: name }).catch(() => {}));
      return workers.call(address, 'workspace.try', job).finally(forget);
    };
    return executorCleanup.borrow(address, () => whenStarted(attempt));
  }
}
