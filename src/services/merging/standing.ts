import { existsSync, type FSWatcher, watch } from 'node:fs';
import { dirname, join } from 'node:path';
import { isActive } from '../../contracts/task-status.ts';
import type { SnapshotCommit } from '../../contracts/worker-jobs.ts';
import { branchRef, branchTip, branchTips, commonDir, revertsBetween } from '../../git/repository.ts';
import { KeyedMutex, within } from '../../platform/async.ts';
import type { TaskRecord } from '../../store/records.ts';
import { Service } from '../service.ts';
import type { Services } from '../services.ts';
import { type Examined, examine, findOnBase, landedChange } from './examine.ts';

const WATCH_DELAY_MS = 300;
/** A reader waits this long for a fresh look. What it finds later is announced as a change. */
const READER_WAIT_MS = 3000;

/** Keeps what cards say about their base true when the base, or a worktree, is changed from outside. */
export class Standing extends Service {
  /** The tip of each base when it was last seen, to notice one that drops commits. */
  readonly #seenTips = this.store.collection<{ tips: Record<string, string> }>('base-tips');
  readonly #refreshing = new KeyedMutex();
  readonly #looks = new Map<string, Promise<void>>();
  readonly #watchers = new Map<string, FSWatcher>();
  readonly #timers = new Map<string, NodeJS.Timeout>();

  constructor(services: Services) {
    super(services);
    services.conversations.onStatus(
      (record) => record.kind === 'task' && !isActive(record) && this.#refreshSoon(record.projectId),
    );
  }

  resume(): void {
    for (const { id } of this.services.projects.list()) this.#refreshSoon(id);
  }

  close(): void {
    for (const watcher of this.#watchers.values()) watcher.close();
    for (const timer of this.#timers.values()) clearTimeout(timer);
  }

  async examine(task: TaskRecord, snapshot: SnapshotCommit): Promise<Examined> {
    const { projects } = this.services;
    const git = projects.git(task.projectId);
    const tip = await branchTip(git, task.baseBranch);
    const settings = await projects.settingsAt(task.projectId, tip).catch(() => undefined);
    return examine(git, { task, snapshot, tip, check: settings?.check });
  }

  /** For a list of tasks, which must not wait long or fail for this. */
  async refreshBriefly(projectId: string): Promise<void> {
    await within(READER_WAIT_MS, this.refresh(projectId)).catch(() => {});
  }

  /** Looks again at the tasks whose base has moved. */
  refresh(projectId: string): Promise<void> {
    return this.#refreshing.run(projectId, async () => {
      const git = this.services.projects.git(projectId);
      const tasks = this.store.conversations
        .tasks({ projectId, status: 'review,failed,stopped' })
        .filter(({ snapshot }) => snapshot);
      const seen = this.#seenTips.get(projectId)?.tips ?? {};
      const bases = new Set([...Object.keys(seen), ...tasks.map(({ baseBranch }) => baseBranch)]);
      if (bases.size === 0) return;
      await this.#watch(projectId, bases);
      await this.services.remoteMerges.noticePulls(projectId);
      const tips = await branchTips(git);
      for (const base of bases) await this.#noteTip(projectId, base, tips.get(base));
      for (const { id, baseBranch, examinedTip } of tasks) {
        if (examinedTip !== tips.get(baseBranch)) await this.#look(id, false);
      }
    });
  }

  /** Takes in what was done by hand to one task's worktree, and to its base. */
  async refreshTask(id: string, { patient = false } = {}): Promise<void> {
    const task = this.services.conversations.task(id);
    if (!task.startCommit || task.deletedAt || task.jobId || task.merge) return;
    if (task.status === 'done') return this.refreshBriefly(task.projectId);
    const look = this.#looks.get(id) ?? this.#look(id, true).finally(() => this.#looks.delete(id));
    this.#looks.set(id, look);
    await (patient ? look : within(READER_WAIT_MS, look).catch(() => {}));
  }

  markLandedOutside({ id, foundOnBase: commit = '', baseBranch, snapshot, projectId }: TaskRecord): void {
    const { conversations } = this.services;
    this.store.transaction(() => {
      const landed = { commit, at: new Date().toISOString(), by: 'outside' as const, snapshot: snapshot?.commit };
      conversations.withdraw(id, 'left_base');
      conversations.note(id, 'landed', `Its changes are on ${baseBranch}, as of ${commit.slice(0, 8)}.`);
      conversations.update(id, {
        status: 'done',
        landed,
        reverted: undefined,
        error: undefined,
        foundOnBase: undefined,
      });
      this.noteLanding(projectId, baseBranch, commit);
    });
  }

  /** From now on, this base is watched for losing the commit. */
  noteLanding(projectId: string, base: string, tip: string): void {
    this.#seenTips.put(projectId, { tips: { ...this.#seenTips.get(projectId)?.tips, [base]: tip } });
  }

  #look(id: string, atFiles: boolean): Promise<void> {
    const { conversations, workspaces, projects } = this.services;
    const isAtRest = (task: TaskRecord) => !task.jobId && !task.merge && !task.deletedAt && task.status !== 'done';
    return workspaces.exclusively(id, async (found) => {
      if (!isAtRest(found)) return;
      let task = atFiles ? await workspaces.save(id) : found;
      if (task.snapshot && task.examinedTip !== (await branchTip(projects.git(task.projectId), task.baseBranch))) {
        conversations.update(id, { ...(await this.examine(task, task.snapshot)), updatedAt: task.updatedAt });
        // Done is about the files as they are now, and the user may have gone on editing.
        if (conversations.task(id).foundOnBase && !atFiles) await workspaces.save(id);
      }
      task = conversations.task(id);
      if (task.foundOnBase && isAtRest(task) && !isActive(task)) this.markLandedOutside(task);
    });
  }

  /** A done task whose commit has left the base is done no more, unless its changes are there some other way. */
  async #noteTip(projectId: string, base: string, tip: string | undefined): Promise<void> {
    const { conversations, projects } = this.services;
    const last = this.#seenTips.get(projectId)?.tips[base];
    if (!tip || !last || tip === last) return;
    const git = projects.git(projectId);
    const dropped = new Set((await git.ask(['rev-list', last, `^${tip}`, '--']))?.split('\n').filter(Boolean));
    const done = dropped.size > 0 ? this.store.conversations.tasks({ projectId, status: 'done' }) : [];
    for (const task of done) {
      const { id, landed, baseBranch } = task;
      const change = landedChange(task);
      if (baseBranch !== base || !landed || !dropped.has(landed.commit) || !change) continue;
      const commit = await findOnBase(git, { ...change, tip });
      if (conversations.task(id).status !== 'done') continue;
      this.store.transaction(() => {
        if (commit) return conversations.update(id, { landed: { ...landed, commit, onto: undefined } });
        conversations.update(id, { status: 'review', landed: undefined, examinedTip: undefined });
        conversations.warn(id, {
          kind: 'left_base',
          message: `${base} no longer has its changes: the commit ${landed.commit.slice(0, 8)} was dropped.`,
        });
      });
    }
    await this.#noteReverts(projectId, base, last, tip);
    if (this.#seenTips.get(projectId)?.tips[base] === last) this.noteLanding(projectId, base, tip);
  }

  /** Nor is one that the user took off the base with `git revert`. */
  async #noteReverts(projectId: string, base: string, last: string, tip: string): Promise<void> {
    const { conversations, projects } = this.services;
    const git = projects.git(projectId);
    const reverts = await revertsBetween(git, last, tip);
    const done = reverts.length > 0 ? this.store.conversations.tasks({ projectId, status: 'done' }) : [];
    for (const task of done) {
      const { id, landed, baseBranch } = task;
      const revert = reverts.find(({ of }) => landed?.commit.startsWith(of));
      const change = landedChange(task);
      if (baseBranch !== base || !revert || !change) continue;
      const { commit } = revert;
      if ((await findOnBase(git, { ...change, tip, since: commit })) || conversations.task(id).status !== 'done')
        continue;
      this.store.transaction(() => {
        const reverted = { commit, at: new Date().toISOString(), by: 'outside' as const };
        conversations.update(id, { status: 'review', landed: undefined, examinedTip: undefined, reverted });
        conversations.warn(id, {
          kind: 'left_base',
          message: `${base} no longer has its changes: the commit ${commit.slice(0, 8)} reverted them.`,
        });
      });
    }
  }

  /** Git replaces a ref's file, so it is the folder that is watched. */
  async #watch(projectId: string, bases: Set<string>): Promise<void> {
    const unwatched = [...bases].filter((base) => !this.#watchers.has(`${projectId}/${base}`));
    if (unwatched.length === 0) return;
    const common = await commonDir(this.services.projects.git(projectId));
    for (const base of unwatched) {
      const key = `${projectId}/${base}`;
      const reftable = join(common, 'reftable');
      const folder = existsSync(reftable) ? reftable : dirname(join(common, branchRef(base)));
      if (this.store.closed || !existsSync(folder)) continue;
      try {
        const watcher = watch(folder, { persistent: false }, () => this.#refreshSoon(projectId));
        this.#watchers.set(
          key,
          watcher.on('error', () => this.#watchers.delete(key)),
        );
      } catch {
        // The system has no watches left. Reading the board still looks again.
      }
    }
  }

  #refreshSoon(projectId: string): void {
    if (this.#timers.has(projectId)) return;
    const refresh = () => {
      this.#timers.delete(projectId);
      if (existsSync(this.services.projects.get(projectId).path))
        this.services.background('Looking at the base', this.refresh(projectId));
    };
    this.#timers.set(projectId, setTimeout(refresh, WATCH_DELAY_MS).unref());
  }
}
