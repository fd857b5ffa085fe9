import { errors } from '../../contracts/catalog/errors.ts';
import { isActive } from '../../contracts/task-status.ts';
import {
  type NewTask,
  type Task,
  type TaskChange,
  type TaskPage,
  type TaskQuery,
  TaskStatus,
} from '../../contracts/tasks.ts';
import { shorten } from '../../contracts/text.ts';
import { oneLine, titleFrom } from '../../contracts/titles.ts';
import { lineage } from '../../conversations/history.ts';
import { checkPrompt, saveImages } from '../../conversations/messages.ts';
import { BRIEF_PROMPT_LENGTH, taskView } from '../../conversations/views.ts';
import { branchTip, currentBranch } from '../../git/repository.ts';
import { allow } from '../../lifecycle/guards.ts';
import { isIn } from '../../lifecycle/state.ts';
import { forgeHold } from '../../merging/forge-holds.ts';
import { findCycle } from '../../platform/find-cycle.ts';
import { workingFolder } from '../../projects/working-folder.ts';
import { fixBasePrompt } from '../../prompts/repairs.ts';
import { choiceIn } from '../../providers/agent-choice.ts';
import { changedBudget } from '../../scheduling/spending.ts';
import type { Details, TaskRecord, WorkflowState } from '../../store/records.ts';
import type { AgentResolver } from '../catalogs/agent-resolver.ts';
import type { Environments } from '../catalogs/environments.ts';
import type { Executors } from '../catalogs/executors.ts';
import { LOCAL } from '../catalogs/executors.ts';
import type { Profiles } from '../catalogs/profiles.ts';
import type { Providers } from '../catalogs/providers.ts';
import type { ConversationCommands } from '../commands/conversation-commands.ts';
import type { Conversations } from '../conversations/conversations.ts';
import type { Lifecycle } from '../lifecycle/lifecycle.ts';
import type { BaseBranchWatcher } from '../merging/base-branch-watcher.ts';
import type { RedBases } from '../merging/red-bases.ts';
import type { Stacks } from '../merging/stacks.ts';
import type { Projects } from '../projects/projects.ts';
import type { AutoMerge } from '../scheduling/auto-merge.ts';
import type { Conflicts } from '../scheduling/conflicts.ts';
import type { Scheduler } from '../scheduling/scheduler.ts';
import { Service } from '../service.ts';
import type { WorkflowCatalog } from '../workflows/catalog.ts';

/** A request whose base is known, and whose workflow has been looked up there. */
export type TaskToInsert = Omit<NewTask, 'plan' | 'workflow' | 'race'> & {
  baseBranch: string;
  workflow?: WorkflowState;
  proposedBy?: string;
  proposed?: boolean;
  folder?: string;
  fixesBase?: boolean;
  hasPrivateTitle?: boolean;
};

/** The cards: adding, changing, listing and starting them. */
export class Tasks extends Service<{
  environments: Environments;
  conversations: Conversations;
  projects: Projects;
  providers: Providers;
  profiles: Profiles;
  resolver: AgentResolver;
  executors: Executors;
  lifecycle: Lifecycle;
  baseWatcher: BaseBranchWatcher;
  commands: ConversationCommands;
  redBases: RedBases;
  conflicts: Conflicts;
  stacks: Stacks;
  autoMerge: AutoMerge;
  scheduler: Scheduler;
  workflowCatalog: WorkflowCatalog;
}> {
  list(query: TaskQuery): TaskPage {
    const unknown = query.status?.split(',').find((status) => !TaskStatus.safeParse(status).success);
    if (unknown) throw errors.invalidRequest(`${unknown} is not a status. They are ${TaskStatus.options.join(', ')}.`);
    const holdOf = this.deps.scheduler.holds();
    const tasks = this.store.conversations.tasks(query).map((task) => ({
      ...taskView(this.store, task, query.brief ? 'brief' : 'list', holdOf(task) ?? forgeHold(this.store, task)),
      conflictsWith: this.deps.conflicts.of(task),
    }));
    return { tasks, total: this.store.conversations.countTasks(query) };
  }

  view(id: string): Task {
    const task = this.deps.conversations.task(id);
    const view = taskView(this.store, task, 'whole', this.deps.scheduler.holds()(task) ?? forgeHold(this.store, task));
    return { ...view, conflictsWith: this.deps.conflicts.of(task) };
  }

  async add(request: NewTask): Promise<string> {
    return this.addChecked(await this.checked(request), request.race);
  }

  /** `history` is what was said in the chat that it comes from. */
  addChecked(task: TaskToInsert, race: NewTask['race'], history?: string): string {
    return race ? this.#insertRace(task, race, history) : this.insert(task, history);
  }

  /** The part of `add` that looks at the repository. */
  async checked(given: NewTask): Promise<TaskToInsert> {
    const { projects, environments, workflowCatalog } = this.deps;
    const request = this.#asStack(given.projectId, given);
    const { id: projectId } = projects.get(request.projectId);
    checkPrompt(request.prompt);
    environments.remember(projectId, request.env);
    await this.#checkBranches(projectId, request);
    const { folder, branch } = await workingFolder(projects.git(projectId), request.cwd);
    // Another task's branch is a base only if it is asked for.
    const isUsers = branch && !this.store.conversations.tasksWithWorktrees().some((task) => task.branch === branch);
    const baseBranch = request.baseBranch ?? (isUsers ? branch : undefined) ?? (await this.defaultBase(projectId));
    return { ...request, folder, baseBranch, workflow: await workflowCatalog.stateFor(projectId, baseBranch, request) };
  }

  /** The part of `add` that can be in a larger transaction. */
  insert(request: TaskToInsert, history?: string): string {
    const { conversations, resolver, executors } = this.deps;
    const { projectId, prompt, baseBranch, branch } = request;
    checkPrompt(prompt);
    refuseBaseAsBranch(branch, baseBranch);
    return this.store.transaction(() => {
      const blank = conversations.blank(projectId);
      const choice = resolver.choose({}, request);
      const inheritedHistory = history ? `history:${blank.id}` : undefined;
      if (inheritedHistory && history) this.store.texts.put(inheritedHistory, history);
      this.store.texts.put(blank.id, prompt);
      conversations.add({
        ...blank,
        kind: 'task',
        choice,
        provider: resolver.providerOf(choice),
        inheritedHistory,
        baseBranch,
        branch,
        folder: request.folder,
        borrowedBranch: branch !== undefined,
        workflow: request.workflow,
        proposed: request.proposed || request.proposedBy !== undefined || undefined,
        proposedBy: request.proposedBy,
        title: oneLine(request.title ?? '') || titleFrom(prompt),
        hasPrivateTitle: request.hasPrivateTitle ?? !oneLine(request.title ?? ''),
        promptStart: shorten(prompt, BRIEF_PROMPT_LENGTH),
        images: saveImages(this.store, request.images),
        executor: executors.get(request.executor ?? LOCAL).name,
        executorNamed: request.executor !== undefined || undefined,
        budget: changedBudget(undefined, request.budget),
        dependsOn: this.#dependencies(blank, request.dependsOn ?? []),
        priority: request.priority ?? 0,
        mayChangeTests: request.mayChangeTests || undefined,
        fixesBase: request.fixesBase,
        stack: request.stack || undefined,
        reference: request.reference ?? undefined,
        labels: [...new Set(request.labels)],
      });
      return blank.id;
    });
  }

  /** Starts a task that fixes the base that this one waits for, on the same agent. Asking again gives the same task. */
  async fixBase(id: string): Promise<string> {
    const { conversations, redBases } = this.deps;
    const { projectId, baseBranch, redBase, choice, executor } = allow(conversations.task(id), 'fix_base');
    const known = redBases.fixerOf(projectId, baseBranch);
    if (known) return known.id;
    const { title, prompt } = fixBasePrompt(baseBranch, redBase);
    const fixer = this.insert({ ...choice, projectId, baseBranch, executor, title, prompt, fixesBase: true });
    await this.start(fixer);
    return fixer;
  }

  async defaultBase(projectId: string): Promise<string> {
    const branch = await currentBranch(this.deps.projects.git(projectId));
    if (branch) return branch;
    throw errors.detachedHead();
  }

  /** Before they start, a race's attempts stay the same task. Only the agent and the branch are each one's own. */
  async change(id: string, given: TaskChange): Promise<void> {
    const task = this.deps.conversations.task(id);
    const request = task.startCommit ? given : this.#asStack(task.projectId, given, task.dependsOn);
    await this.#changeOne(id, request);
    const shared = { ...request, model: undefined, profile: undefined, fallbackModel: undefined, branch: undefined };
    for (const other of this.#attemptsWaitingWith(id)) await this.#changeOne(other, shared);
    this.deps.scheduler.reconsider(id);
    this.deps.stacks.review(task.projectId);
    this.deps.autoMerge.consider(this.deps.conversations.task(id));
  }

  async start(id: string, { retry = false } = {}): Promise<void> {
    for (const attempt of [id, ...this.#attemptsWaitingWith(id)])
      await this.deps.commands.resume(attempt, { insist: retry });
  }

  async #changeOne(id: string, request: TaskChange): Promise<void> {
    const { conversations, lifecycle, commands, resolver, scheduler, baseWatcher, workflowCatalog } = this.deps;
    const { projectId, baseBranch } = conversations.task(id);
    const { title, priority, labels, dependsOn } = request;
    await this.#checkBranches(projectId, request);
    const workflow = await workflowCatalog.stateFor(projectId, request.baseBranch ?? baseBranch, request);
    this.store.transaction(() => {
      commands.choose(id, request, 'edit');
      const task = allow(conversations.task(id), 'edit');
      if (request.plan !== undefined || request.workflow !== undefined) {
        if (!task.lastRunId) lifecycle.apply(id, { type: 'workflow_changed', workflow });
        else if (task.workflow?.name !== workflow?.name) throw errors.workflowStarted(id);
      }
      const choosesAgent = Object.keys(choiceIn(request)).length > 0 && !(task.lastRunId && isActive(task));
      conversations.update(id, {
        ...this.#promptChange(task, request.prompt),
        ...this.#locationChange(task, request),
        ...(title ? { title: oneLine(title), hasPrivateTitle: false } : {}),
        ...(request.executor ? { executorNamed: true } : {}),
        provider: (choosesAgent && resolver.providerOf(task.choice)) || task.provider,
        budget: changedBudget(task.budget, request.budget),
        priority: priority ?? task.priority,
        stack: (request.stack ?? task.stack) || undefined,
        reference: request.reference === null ? undefined : (request.reference ?? task.reference),
        mayChangeTests: (request.mayChangeTests ?? task.mayChangeTests) || undefined,
        labels: labels ? [...new Set(labels)] : task.labels,
        dependsOn: dependsOn ? this.#dependencies(task, dependsOn, task.dependsOn) : task.dependsOn,
      });
    });
    scheduler.wake();
    if (request.baseBranch) await baseWatcher.refresh(projectId);
  }

  /** Another task's branch lacks its uncommitted work, and goes when it lands. So naming it as the base makes a stack. */
  #asStack<Request extends Pick<TaskChange, 'baseBranch' | 'dependsOn' | 'stack'>>(
    projectId: string,
    request: Request,
    known: string[] = [],
  ): Request {
    const owner =
      request.baseBranch &&
      this.store.conversations
        .tasksWithWorktrees()
        .find((task) => task.projectId === projectId && task.branch === request.baseBranch && !task.borrowedBranch);
    if (!owner) return request;
    return {
      ...request,
      baseBranch: owner.baseBranch,
      dependsOn: [...(request.dependsOn ?? known), owner.id],
      stack: true,
    };
  }

  /** Each attempt is a task of its own, so it has its own worktree, branch and check. Gives the first one's id. */
  #insertRace(request: TaskToInsert, entrants: string[], history?: string): string {
    const { conversations, profiles, providers } = this.deps;
    if (request.profile || request.model) throw errors.raceAndModel();
    if (request.branch) throw errors.raceAndBranch();
    return this.store.transaction(() => {
      const attempts = entrants.map((entrant) => {
        // A model string must name its provider, or a mistyped profile would go to the default one.
        const isModel = !profiles.find(entrant) && providers.factory.find(entrant.split(':')[0] ?? '');
        return this.insert({ ...request, ...(isModel ? { model: entrant } : { profile: entrant }) }, history);
      });
      for (const id of attempts) conversations.update(id, { race: { attempts } });
      return attempts[0] ?? '';
    });
  }

  /** The other attempts of its race that start, or are edited, together with this one. */
  #attemptsWaitingWith(id: string): string[] {
    const { conversations } = this.deps;
    const { race, status } = conversations.task(id);
    if (!race || race.picked || status !== 'backlog') return [];
    return race.attempts.filter((other) => other !== id && isIn(conversations.task(other), 'backlog'));
  }

  #promptChange(task: TaskRecord, prompt: string | undefined): Details {
    const old = this.store.texts.get(task.id) ?? '';
    if (prompt === undefined || prompt === old) return {};
    checkPrompt(prompt);
    if (task.jobId || lineage(this.store, task.lastRunId).some(({ began }) => began))
      throw errors.promptAlreadySent(task.id);
    this.store.texts.put(task.id, prompt);
    return {
      promptStart: shorten(prompt, BRIEF_PROMPT_LENGTH),
      ...(task.title === titleFrom(old) && { title: titleFrom(prompt), hasPrivateTitle: true }),
    };
  }

  #locationChange(
    task: TaskRecord,
    { baseBranch = task.baseBranch, branch = task.branch, executor = task.executor }: TaskChange,
  ): Details {
    const moves = branch !== task.branch || executor !== task.executor;
    if (!moves && baseBranch === task.baseBranch) return {};
    if (task.jobId || task.status === 'done') throw errors.branchesInUse(task.id, task.status);
    if (moves && (task.worktree || task.snapshot)) throw errors.hasWorktree(task.id);
    refuseBaseAsBranch(branch, baseBranch);
    return {
      baseBranch,
      branch,
      executor: this.deps.executors.get(executor).name,
      examinedTip: undefined,
      borrowedBranch: task.borrowedBranch || branch !== task.branch,
      ...(task.worktree || task.snapshot ? {} : { startCommit: undefined }),
    };
  }

  #dependencies({ id, projectId }: Pick<TaskRecord, 'id' | 'projectId'>, typed: string[], known: string[] = []) {
    const { conversations, projects } = this.deps;
    const others = typed.map((start) => conversations.task(start));
    const isRemoved = (other: TaskRecord) => other.projectId !== projectId && projects.get(other.projectId).hidden;
    const removed = others.find((other) => !known.includes(other.id) && isRemoved(other));
    if (removed) throw errors.inRemovedProject(removed.id, projects.get(removed.projectId).name);
    const dependsOn = [...new Set(others.map((other) => other.race?.picked ?? other.id))];
    const cycle =
      this.store.conversations.get(id) && findCycle(id, dependsOn, (other) => conversations.task(other).dependsOn);
    if (cycle) throw errors.dependencyCycle(cycle);
    return dependsOn;
  }

  async #checkBranches(
    projectId: string,
    { baseBranch, branch }: Pick<TaskChange, 'baseBranch' | 'branch'>,
  ): Promise<void> {
    const git = this.deps.projects.git(projectId);
    for (const name of [baseBranch, branch]) {
      // The branch of a repository with no commit yet has a name and no tip.
      if (!name || (await branchTip(git, name)) || name === (await currentBranch(git))) continue;
      throw errors.branchNotFound(name);
    }
  }
}

function refuseBaseAsBranch(branch: string | undefined, baseBranch: string): void {
  if (branch !== baseBranch) return;
  throw errors.branchIsBase(baseBranch);
}
