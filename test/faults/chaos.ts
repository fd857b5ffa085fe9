/** The actors of the chaos test: a user who keeps tasks moving, clients that follow the log, and a killer. */
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { followEvents } from '../../src/client/follow-events.ts';
import { endProcess, eventually } from '../support/world.ts';
import { DETACHED_CHILD } from './support.ts';

const TASKS_AT_ONCE = 4;
const PARTS = 12;
const EVENTS_BETWEEN_KILLS = 40;

/** Numbers from 0 up to 1 (mulberry32). The seed fixes the choices; the machine still decides the timing. */
export function seededRandom(seed) {
  let state = seed;
  return () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
}

export const numberOf = ({ prompt }) => Number(/\d+/.exec(prompt)[0]);
const partsOf = (number) => Array.from({ length: PARTS }, (_, part) => `[${number}.${part}]`);
export const replyOf = (number) => partsOf(number).join('');
/** Two tasks of every six are rivals: each passes the check alone, and together they fail it. */
export const fileOf = (number) =>
  number % 6 < 2 ? `rival-${Math.floor(number / 6)}.${'ab'[number % 6]}` : `task-${number}.txt`;
export const hasLost = (task) => task.error?.code === 'CHECK_FAILED';

/** The check writes down each commit's tree that passes it. */
export function projectFiles(root) {
  const check = [
    'sleep 0.2',
    'for file in rival-*.a; do [ ! -e "$(basename "$file" .a).b" ] || exit 1; done',
    `[ -n "$(git status --porcelain)" ] || git rev-parse 'HEAD^{tree}' >> '${join(root, 'passed')}'`,
  ];
  return {
    'check.sh': `${check.join('\n')}\n`,
    'signalbox.yaml': 'check: sh check.sh\nrepairAttempts: 0\nmergeConcurrency: 2\n',
    'notes.txt': 'committed\n',
  };
}

/** Starts tasks, retries what failed and merges what is ready. `finish` resolves when nothing is left to do. */
export function startUser(world, project, agent) {
  const errors = new Map();
  const acknowledged = [];
  let added = 0;
  let adding = true;
  let abandoned = false;
  let open = [];

  async function add() {
    const number = added++;
    const steps = partsOf(number).flatMap((text, part) => [{ text }, ...(part % 3 ? [] : [{ shell: 'sleep 0.1' }])]);
    steps.splice(4, 0, { write: fileOf(number), content: `${number}\n` });
    if (number % 3 === 0) steps.splice(2, 0, { shell: DETACHED_CHILD });
    agent.script(`Chaos ${number}.`, steps);
    acknowledged.push((await project.add(`Chaos ${number}.`, { model: 'scripted' })).id);
  }

  async function step() {
    const { tasks } = await world.call('GET /tasks', { query: { projectId: project.id } });
    open = tasks.filter((task) => task.status !== 'done' && !hasLost(task));
    for (const { id, status, error, updatedAt } of open) {
      const verb = { backlog: 'start', failed: 'retry', review: 'merge' }[status];
      if (verb && error) errors.set(`${id} ${updatedAt}`, error);
      if (verb) await world.act(id, verb);
    }
    if (adding && open.length < TASKS_AT_ONCE) await add();
    return adding || open.length > 0;
  }

  const working = (async () => {
    const goOn = (error) => {
      // A reply can be cut off in its body, which is not a refusal.
      if (error.info && error.status !== 503) errors.set(errors.size, error.info);
      return true;
    };
    while (!abandoned && (await step().catch(goOn))) await sleep(100);
  })();

  return {
    acknowledged,
    errors: () => [...errors.values()],
    async finish(limitMs) {
      adding = false;
      const timer = setTimeout(() => (abandoned = true), limitMs);
      await working;
      clearTimeout(timer);
      return open;
    },
  };
}

/** Follows every conversation. A cut drops the connection, and the client resumes from the last event that it saw. */
export function startClient(world) {
  const seen = [];
  let connection = new AbortController();
  let following = true;
  const done = (async () => {
    while (following) {
      connection = new AbortController();
      const query = { after: seen.at(-1)?.seq ?? 0 };
      for await (const events of followEvents(world.client, query, connection))
        for (const one of events) seen.push(one);
    }
  })();
  const cut = () => connection.abort();
  return {
    seen,
    cut,
    stop() {
      following = false;
      cut();
      return done;
    },
  };
}

/** Resolves with how many processes of each sort it killed. */
export async function killAtRandom({ world, agent, bystander, clients, random }, total) {
  const kills = { server: 0, worker: 0, agent: 0 };
  const pick = (list) => list[Math.floor(random() * list.length)];
  const kill = async (sort, pid) => {
    if (pid === undefined) return;
    kills[sort]++;
    await endProcess(pid);
  };
  const killServer = () => kill('server', world.server().pid);
  const killWorker = () => {
    bystander.recordIn(world.home);
    return kill('worker', world.workers()[0]);
  };
  const faults = {
    async server() {
      await killServer();
      await sleep(random() * 500);
      await world.start();
    },
    async serverAndWorker() {
      await killServer();
      await killWorker();
      await world.start();
    },
    async serverAgainAsItRecovers() {
      await killServer();
      const { child } = world.spawnCli(['serve', '--no-open']);
      await sleep(random() * 1000);
      await kill('server', child.pid);
      await world.start();
    },
    worker: killWorker,
    async agent() {
      const agents = new Set(agent.calls('initialize').map(({ pid }) => pid));
      await kill('agent', pick((await world.children()).filter((pid) => agents.has(pid))));
    },
  };
  const { server, worker, agent: anAgent } = faults;
  const weighted = [...Object.values(faults), server, worker, anAgent, anAgent, anAgent, anAgent];
  while (kills.server + kills.worker + kills.agent < total) {
    // Paced by events, so that a slow machine gets as much work done between kills as a fast one.
    const moment = clients[0].seen.length + random() * EVENTS_BETWEEN_KILLS;
    await eventually(() => clients[0].seen.length >= moment);
    pick(clients).cut();
    await sleep(random() * 300);
    await pick(weighted)();
  }
  return kills;
}
