import { HIDDEN } from '../contracts/limits.ts';
import type { Environment } from '../contracts/values.ts';
import type { AgentSetup, Job } from '../contracts/worker-jobs.ts';
import { isRecord } from '../platform/lines.ts';

const SECRET_NAME = /(KEY|TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIALS?|AUTH|AUTHORIZATION|COOKIE|[-_]PAT)([-_]|$)/i;
/** A shorter value could be an ordinary word. */
const SHORTEST = 12;
const MOST_SECRETS = 200;
/** The server acts on these, so they stay exact even if a variable happens to hold the same text. */
const EXACT_FIELDS = new Set(['type', 'id', 'toolId', 'requestId', 'snapshot', 'commit', 'tree', 'path', 'handle']);

/** Keys that this worker was given. An agent or a check may print one, and it must not reach the journal or the server. */
export class KnownSecrets {
  /** Each secret, and how it is written inside JSON. Newest first. */
  #secrets: [plain: string, escaped: string][] = [];

  learnFromJob(job: Job): void {
    if (job.kind === 'run') {
      this.learnFromAgent(job.agent);
      for (const server of Object.values(job.options.mcpServers ?? {}))
        this.#learn('url' in server ? server.headers : server.env);
    } else this.#learn(job.baseEnv);
  }

  learnFromAgent({ baseEnv, env, registered }: AgentSetup): void {
    for (const variables of [baseEnv, env]) this.#learn(variables, registered?.keyVariable);
  }

  /** As `JSON.stringify`, with the secrets hidden. */
  stringify(value: object): string {
    const json = JSON.stringify(value);
    return this.#secrets.some(([, escaped]) => json.includes(escaped)) ? JSON.stringify(this.#hide(value)) : json;
  }

  #learn(variables: Environment = {}, keyVariable?: string): void {
    for (const [name, value] of Object.entries(variables)) {
      const secret = value.replace(/^(Bearer|Basic) /i, '');
      const isPath = /^(~?\/[\w.-]+\/|[A-Z]:\\)/.test(secret);
      if ((name !== keyVariable && !SECRET_NAME.test(name)) || secret.length < SHORTEST || isPath) continue;
      // Each task brings a credential of its own, and those must not push out a key that is still in use.
      this.#secrets = this.#secrets.filter(([known]) => known !== secret);
      this.#secrets.unshift([secret, JSON.stringify(secret).slice(1, -1)]);
      this.#secrets.splice(MOST_SECRETS);
    }
  }

  #hide(value: unknown): unknown {
    if (typeof value === 'string') {
      const present = this.#secrets.flatMap(([secret]) => (value.includes(secret) ? secret : []));
      // One may contain another.
      present.sort((a, b) => b.length - a.length);
      return present.reduce((text, secret) => text.replaceAll(secret, HIDDEN), value);
    }
    if (Array.isArray(value)) return value.map((item) => this.#hide(item));
    if (!isRecord(value)) return value;
    const fields = Object.entries(value).map(([key, field]) => [
      key,
      EXACT_FIELDS.has(key) ? field : this.#hide(field),
    ]);
    return Object.fromEntries(fields);
  }
}
