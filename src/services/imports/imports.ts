import { errors } from '../../contracts/catalog/errors.ts';
import { Failure } from '../../contracts/failure.ts';
import { refuseOversizedImport } from '../../contracts/import-files.ts';
import type { ImportItem, ImportRequest, ImportResult } from '../../contracts/imports.ts';
import { taskView } from '../../conversations/views.ts';
import { branchTips } from '../../git/repository.ts';
import { type Origin, originOf } from '../../imports/identity.ts';
import { type Item, Report, where } from '../../imports/item.ts';
import type { Node, Planned } from '../../imports/plan.ts';
import { findCycle } from '../../platform/find-cycle.ts';
import type { AgentResolver } from '../catalogs/agent-resolver.ts';
import type { Executors } from '../catalogs/executors.ts';
import type { Conversations } from '../conversations/conversations.ts';
import type { Lifecycle } from '../lifecycle/lifecycle.ts';
import type { Projects } from '../projects/projects.ts';
import { Service } from '../service.ts';
import type { Tasks } from '../tasks/tasks.ts';

type Options = Pick<ImportRequest, 'dryRun' | 'dropUnknown'>;
type Dependent = { id: string; dependsOn: string[] };

/** Tasks from files, and to them. The parsers are loaded on first use. */
export class Imports extends Service<{
  conversations: Conversations;
  projects: Projects;
  resolver: AgentResolver;
  executors: Executors;
  lifecycle: Lifecycle;
  tasks: Tasks;
}> {
  readonly #origins = this.store.collection<Origin>('origin');

  async fromFiles(projectId: string, { files, columns, ...options }: ImportRequest): Promise<ImportResult> {
    refuseOversizedImport(
      files.length,
      files.reduce((sum, { data }) => sum + Buffer.byteLength(data, 'base64'), 0),
    );
    const { readFiles } = await import('../../imports/read-files.ts');
    const report = new Report();
    const items = readFiles(
      files.map(({ name, data, inFolder }) => ({ name, inFolder, bytes: Buffer.from(data, 'base64') })),
      report,
      columns,
    );
    report.refuseIfWrong(
      undefined,
      undefined,
      report.someColumns && items.length === 0 ? [{ type: 'choose_columns' }] : [],
    );
    if (items.length === 0 && files.some(({ inFolder }) => inFolder)) throw errors.noTasksFound();
    return this.add(projectId, items, report, options);
  }

  async add(projectId: string, items: Item[], report: Report, options: Options): Promise<ImportResult> {
    const { projects, tasks, conversations } = this.deps;
    const [{ planImport }, branches] = await Promise.all([
      import('../../imports/plan.ts'),
      branchTips(projects.git(projectId)),
    ]);
    const hasBase = ({ baseBranch }: Item) => baseBranch !== undefined && branches.has(baseBranch);
    const defaultBase = items.every(hasBase) ? '' : await tasks.defaultBase(projectId);

    // Nothing is awaited from here on, so two imports of one file can't both find it new.
    const board = { tasks: this.store.conversations.tasks({ projectId }), origins: this.#origins.list(projectId) };
    const planned = planImport(items, board, report, options.dropUnknown);
    const fresh = planned.filter(({ taskId }) => !taskId);
    for (const { item } of fresh) {
      this.#check(item, report);
      if (item.underWay) report.warn(item, 'It is in progress elsewhere, so auto mode leaves it until you accept it.');
      if (item.baseBranch && item.baseBranch !== defaultBase && !hasBase(item))
        report.warn(item, `There is no branch ${item.baseBranch} here, so the base is ${defaultBase}.`);
    }
    report.refuseIfWrong();
    const actions = planned.map((node) => this.#actionFor(node));

    const save = () => {
      for (const node of fresh) {
        const { title, prompt, priority, labels, choice, executor, reference, underWay } = node.item;
        const baseBranch = (hasBase(node.item) && node.item.baseBranch) || defaultBase;
        node.taskId = tasks.insert({
          projectId,
          title,
          hasPrivateTitle: node.item.hasPrivateTitle,
          prompt,
          priority,
          labels,
          executor,
          ...choice,
          baseBranch,
          reference,
          proposed: underWay,
        });
        this.#origins.put(node.taskId, originOf(node.item, node.taskId), projectId);
      }
      for (const [index, { taskId = '', item, dependsOn, named = [] }] of planned.entries()) {
        if (dependsOn.size > 0) {
          conversations.update(taskId, { dependsOn: [...conversations.task(taskId).dependsOn, ...idsOf(dependsOn)] });
          // A task that an export names has no origin.
          if (this.#origins.get(taskId)) this.#origins.patch(taskId, { dependsOn: idsOf(named) });
        }
        if (item.done && actions[index] !== 'keep') this.#finish(taskId, item);
      }
      this.#refuseCyclesAcrossProjects(board.tasks);
    };
    if (!options.dryRun) this.store.transaction(save);
    else if (foreignDependencies(board.tasks).length > 0) {
      // Only the stored tasks can show a cycle across projects.
      this.store.rehearse(save);
      for (const node of fresh) node.taskId = undefined;
    }
    return {
      items: planned.map((node, index) => itemView(node, actions[index] ?? 'keep')),
      warnings: report.warnings,
      columns: report.someColumns,
      tasks: fresh.flatMap(({ taskId }) => (taskId ? [taskView(this.store, conversations.task(taskId))] : [])),
    };
  }

  async export(projectId: string, format: 'json' | 'csv'): Promise<string> {
    const { exportText } = await import('../../imports/export.ts');
    const tasks = this.store.conversations.tasks({ projectId });
    return exportText(
      tasks.map((task) => ({ ...task, prompt: this.store.texts.get(task.id) ?? '' })),
      format,
    );
  }

  /** The address of the issue that a task came from. */
  issueOf(taskId: string): string | undefined {
    return this.#origins.get(taskId)?.url;
  }

  /** By the address of their issues, in lower case. */
  tasksOfIssues(projectId: string): Map<string, string> {
    const live = this.#origins
      .list(projectId)
      .filter(({ url, taskId }) => url && !this.deps.conversations.task(taskId).deletedAt);
    return new Map(live.map(({ url = '', taskId }) => [url.toLowerCase(), taskId]));
  }

  /** Another profile or executor than the one that was named is never picked in its place. */
  #check(item: Item, report: Report): void {
    try {
      this.deps.resolver.choose({}, item.choice);
      if (item.executor) this.deps.executors.get(item.executor);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      report.problem(item, error.message);
    }
  }

  /** The plan sees only this project's tasks. */
  #refuseCyclesAcrossProjects(board: Dependent[]): void {
    for (const { id, dependsOn } of foreignDependencies(board)) {
      const cycle = findCycle(id, dependsOn, (other) => this.deps.conversations.task(other).dependsOn);
      if (cycle) throw errors.dependencyCycle(cycle);
    }
  }

  #actionFor({ taskId, item, dependsOn }: Planned): ImportItem['action'] {
    if (!taskId) return 'add';
    if (dependsOn.size > 0) return 'update';
    return item.done && this.deps.conversations.task(taskId).status === 'backlog' ? 'finish' : 'keep';
  }

  /** Its prompt is never sent as a request. If it gets a message, the agent has it as background. */
  #finish(id: string, { file }: Item): void {
    const { conversations } = this.deps;
    const inheritedHistory = `history:${id}`;
    this.store.texts.put(inheritedHistory, `This task was finished earlier:\n\n${this.store.texts.get(id)}`);
    conversations.note(id, 'imported', `It was finished elsewhere, according to ${file}.`);
    conversations.update(id, { inheritedHistory });
    this.deps.lifecycle.apply(id, { type: 'landed', cause: 'import' });
  }
}

function foreignDependencies(board: Dependent[]): Dependent[] {
  const own = new Set(board.map(({ id }) => id));
  return board
    .map(({ id, dependsOn }) => ({ id, dependsOn: dependsOn.filter((other) => !own.has(other)) }))
    .filter(({ dependsOn }) => dependsOn.length > 0);
}

const idsOf = (nodes: Iterable<Node>) => [...nodes].flatMap(({ taskId }) => taskId ?? []);

function itemView({ item, taskId, dependsOn }: Planned, action: ImportItem['action']): ImportItem {
  const { title, priority, labels, choice } = item;
  return {
    action,
    taskId,
    source: where(item),
    title,
    priority,
    labels,
    model: choice.model,
    reference: item.reference,
    proposed: (action === 'add' && item.underWay) || undefined,
    status: item.done ? 'done' : 'backlog',
    after: [...dependsOn].map((other) => other.title),
  };
}
