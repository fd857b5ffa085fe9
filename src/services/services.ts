import { within } from '../platform/async.ts';
import { homePaths } from '../platform/home.ts';
import { faultLog, type Log } from '../platform/log.ts';
import { Store } from '../store/store.ts';
import { AgentResolver } from './agents/agent-resolver.ts';
import { AgentService } from './agents/agent-service.ts';
import { Conversations } from './agents/conversations.ts';
import { RunJobs } from './agents/run-jobs.ts';
import { Runs } from './agents/runs.ts';
import { Turns } from './agents/turns.ts';
import { Chats } from './chats.ts';
import { Checks } from './checks/checks.ts';
import { Environments } from './environments.ts';
import { Executors } from './executors/executors.ts';
import { Moving } from './executors/moving.ts';
import { Reachability } from './executors/reachability.ts';
import { Receiving } from './executors/receiving.ts';
import { Releases } from './executors/releases.ts';
import { Sending } from './executors/sending.ts';
import { Issues } from './github/issues.ts';
import { PullRequestTasks } from './github/pull-request-tasks.ts';
import { PullRequests } from './github/pull-requests.ts';
import { Pushing } from './github/pushing.ts';
import { RemoteMerges } from './github/remote-merges.ts';
import { Imports } from './imports/imports.ts';
import { WebhookService } from './insights/webhook.ts';
import { Jobs } from './jobs/jobs.ts';
import { WorkerUpkeep } from './jobs/worker-upkeep.ts';
import { Workers } from './jobs/workers.ts';
import { Candidates } from './merging/candidates.ts';
import { MergeQueue } from './merging/merge-queue.ts';
import { MergeRequests } from './merging/merge-requests.ts';
import { Standing } from './merging/standing.ts';
import { Syncing } from './merging/syncing.ts';
import { Profiles } from './profiles.ts';
import { ProjectContext } from './projects/project-context.ts';
import { Projects } from './projects/projects.ts';
import { Proposals } from './proposals/proposals.ts';
import { TaskAccess } from './proposals/task-access.ts';
import { ProviderProbes } from './providers/provider-probes.ts';
import { Providers } from './providers/providers.ts';
import { Races } from './races/races.ts';
import { Comments } from './review/comments.ts';
import { ViewedFiles } from './review/viewed-files.ts';
import { Admission } from './scheduling/admission.ts';
import { AutoMerge } from './scheduling/auto-merge.ts';
import { AutoMode } from './scheduling/auto-mode.ts';
import { Backlogs } from './scheduling/backlogs.ts';
import { Budgets } from './scheduling/budgets.ts';
import { Pauses } from './scheduling/pauses.ts';
import { Scheduler } from './scheduling/scheduler.ts';
import { isHeld } from './scheduling/situation.ts';
import { SettingsService } from './settings.ts';
import { Progress } from './tasks/progress.ts';
import { Tasks } from './tasks/tasks.ts';
import { Previews } from './terminals/previews.ts';
import { Terminals } from './terminals/terminals.ts';
import { isAtGate } from './workflows/at-gate.ts';
import { Breakdowns } from './workflows/breakdowns.ts';
import { WorkflowCatalog } from './workflows/catalog.ts';
import { Gates } from './workflows/gates.ts';
import { StepRuns } from './workflows/step-runs.ts';
import { Workflows } from './workflows/workflows.ts';
import { WorktreeCleanUp } from './workspaces/clean-up.ts';
import { Restoring } from './workspaces/restoring.ts';
import { TaskDiffs } from './workspaces/task-diffs.ts';
import { Workspaces } from './workspaces/workspaces.ts';

/** Time for the workers on this machine to say what became of their jobs, so that the first answer is true. */
const RECOVERY_WAIT_MS = 3000;

class Foundation {
  readonly home: string;
  readonly store: Store;
  readonly log: Log;

  constructor(home: string) {
    this.home = home;
    this.store = new Store(home);
    this.log = faultLog(homePaths(home).serverLog);
  }

  /** For work that nobody waits for. */
  background(what: string, work: Promise<unknown>): void {
    work.catch((error: unknown) => this.store.closed || this.log(what, error));
  }
}

/** Every service. A constructor may use those above it here; a method may use any. */
export class Services extends Foundation {
  readonly settings: SettingsService = new SettingsService(this);
  readonly environments: Environments = new Environments(this);
  readonly projects: Projects = new Projects(this);
  readonly executors: Executors = new Executors(this);
  readonly workers: Workers = new Workers(this);
  readonly workerUpkeep: WorkerUpkeep = new WorkerUpkeep(this);
  readonly jobs: Jobs = new Jobs(this);
  readonly providers: Providers = new Providers(this);
  readonly probes: ProviderProbes = new ProviderProbes(this);
  readonly profiles: Profiles = new Profiles(this);
  readonly resolver: AgentResolver = new AgentResolver(this);
  readonly conversations: Conversations = new Conversations(this);
  readonly workspaces: Workspaces = new Workspaces(this);
  readonly sending: Sending = new Sending(this);
  readonly receiving: Receiving = new Receiving(this);
  readonly reachability: Reachability = new Reachability(this);
  readonly releases: Releases = new Releases(this);
  readonly moving: Moving = new Moving(this);
  readonly turns: Turns = new Turns(this);
  readonly runs: Runs = new Runs(this);
  readonly runJobs: RunJobs = new RunJobs(this);
  readonly checks: Checks = new Checks(this);
  readonly progress: Progress = new Progress(this);
  readonly pauses: Pauses = new Pauses(this);
  readonly budgets: Budgets = new Budgets(this);
  readonly backlogs: Backlogs = new Backlogs(this);
  readonly autoMode: AutoMode = new AutoMode(this);
  readonly autoMerge: AutoMerge = new AutoMerge(this);
  readonly admission: Admission = new Admission(this);
  readonly scheduler: Scheduler = new Scheduler(this);
  readonly agents: AgentService = new AgentService(this);
  readonly tasks: Tasks = new Tasks(this);
  readonly imports: Imports = new Imports(this);
  readonly terminals: Terminals = new Terminals(this);
  readonly previews: Previews = new Previews(this);
  readonly taskAccess: TaskAccess = new TaskAccess(this);
  readonly proposals: Proposals = new Proposals(this);
  readonly issues: Issues = new Issues(this);
  readonly pullRequests: PullRequests = new PullRequests(this);
  readonly pullRequestTasks: PullRequestTasks = new PullRequestTasks(this);
  readonly pushing: Pushing = new Pushing(this);
  readonly remoteMerges: RemoteMerges = new RemoteMerges(this);
  readonly chats: Chats = new Chats(this);
  readonly projectContext: ProjectContext = new ProjectContext(this);
  readonly workflowCatalog: WorkflowCatalog = new WorkflowCatalog(this);
  readonly workflows: Workflows = new Workflows(this);
  readonly stepRuns: StepRuns = new StepRuns(this);
  readonly gates: Gates = new Gates(this);
  readonly breakdowns: Breakdowns = new Breakdowns(this);
  readonly races: Races = new Races(this);
  readonly standing: Standing = new Standing(this);
  readonly diffs: TaskDiffs = new TaskDiffs(this);
  readonly comments: Comments = new Comments(this);
  readonly viewed: ViewedFiles = new ViewedFiles(this);
  readonly webhook: WebhookService = new WebhookService(this);
  readonly restoring: Restoring = new Restoring(this);
  readonly cleanUp: WorktreeCleanUp = new WorktreeCleanUp(this);
  readonly syncing: Syncing = new Syncing(this);
  readonly candidates: Candidates = new Candidates(this);
  readonly mergeQueue: MergeQueue = new MergeQueue(this);
  readonly merging: MergeRequests = new MergeRequests(this);

  /** Carries on with whatever the last server left. */
  async resume(): Promise<void> {
    this.workerUpkeep.run();
    await within(RECOVERY_WAIT_MS, this.jobs.recover());
    this.webhook.wake();
    this.standing.resume();
    this.terminals.resume();
    this.mergeQueue.resume();
    this.pullRequests.resume();
    this.races.resume();
    this.background(
      'Cleaning up',
      this.cleanUp.resume().finally(() => this.releases.resume()),
    );
    this.autoMerge.resume();
    this.scheduler.resume();
  }

  /** Before a shutdown: how many conversations were stopped, and how many go on. */
  async windDown(stopRuns: boolean): Promise<{ stopped: number; stillRunning: number }> {
    const atWork = () =>
      this.store.conversations.withStatus('running', 'waiting', 'merging').filter((one) => !isAtGate(one));
    this.scheduler.close();
    const stopping = stopRuns ? [...this.store.conversations.withStatus('queued'), ...atWork()] : [];
    await Promise.allSettled(stopping.map(({ id, kind }) => (kind === 'task' ? this.tasks : this.agents).stop(id)));
    if (stopRuns) await this.terminals.endAll();
    // One that waits out a limit or a budget has no run.
    const stillRunning = atWork().filter((one) => !isHeld(one)).length;
    return { stopped: Math.max(0, stopping.length - stillRunning), stillRunning };
  }

  close(): void {
    this.scheduler.close();
    this.standing.close();
    this.previews.close();
    this.workers.close();
    this.store.close();
  }
}
