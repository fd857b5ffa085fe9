import type { FlakyTest } from '../../contracts/evidence.ts';
import type { Checked } from '../../contracts/worker-jobs.ts';
import { newId } from '../../platform/ids.ts';
import type { CleanCheck } from '../../store/records.ts';
import { Service } from '../service.ts';

const RESULTS_KEPT = 500;
const FLAKY_TESTS_LISTED = 20;

interface Flake {
  projectId: string;
  names: string[];
  at: string;
}

/** What clean checks found, by their keys, and which tests were flaky. */
export class CheckResults extends Service {
  readonly #results = this.store.collection<{ key: string; checked: Checked }>('check-result');
  readonly #flakes = this.store.collection<Flake>('flake');

  /** A failure may have had an outside cause, so it is believed only of a base, where a run for each task would be waste. */
  get(key: string, purpose: CleanCheck['purpose']): Checked | undefined {
    const checked = this.#results.get(key)?.checked;
    return checked && (checked.passed || purpose === 'base') ? checked : undefined;
  }

  put(projectId: string, { key, purpose, command }: CleanCheck, checked: Checked): void {
    if (!checked.passed && purpose !== 'base') return;
    this.store.transaction(() => {
      this.#results.put(key, { key, checked }, projectId);
      for (const old of this.#results.list(projectId).slice(0, -RESULTS_KEPT)) this.#results.delete(old.key);
      this.noteFlake(projectId, command, checked);
    });
  }

  /** A pass spares the first task its run on the base. A failure may be of the new settings' making, so no key finds it. */
  noteTried(projectId: string, keyOfPass: string, checked: Checked): void {
    const key = checked.passed ? keyOfPass : newId();
    this.#results.put(key, { key, checked }, projectId);
  }

  latest(projectId: string): Checked | undefined {
    return this.#results.list(projectId).at(-1)?.checked;
  }

  /** A person who asks for a check may have mended what made the base fail. */
  forgetFailures(projectId: string): void {
    for (const { key, checked } of this.#results.list(projectId)) if (!checked.passed) this.#results.delete(key);
  }

  noteFlake(projectId: string, command: string, { tree, flaky }: Pick<Checked, 'tree' | 'flaky'>): void {
    if (!flaky) return;
    const id = `${projectId}/${tree}`;
    const named = [...new Set([...(this.#flakes.get(id)?.names ?? []), ...flaky])];
    this.#flakes.put(
      id,
      { projectId, names: named.length > 0 ? named : [command], at: new Date().toISOString() },
      projectId,
    );
  }

  /** The usual offenders first. */
  flakyTests(projectId: string | undefined, since = ''): FlakyTest[] {
    const tests = new Map<string, FlakyTest>();
    for (const flake of this.#flakes.list(projectId).filter(({ at }) => at >= since))
      for (const name of flake.names) {
        const id = `${flake.projectId}/${name}`;
        const times = (tests.get(id)?.times ?? 0) + 1;
        tests.set(id, { projectId: flake.projectId, name, times, lastAt: flake.at });
      }
    return [...tests.values()]
      .sort((a, b) => b.times - a.times || b.lastAt.localeCompare(a.lastAt))
      .slice(0, FLAKY_TESTS_LISTED);
  }
}
