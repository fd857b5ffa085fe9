/**
 * A team's night on a real Gitea: twelve synthetic tasks, among them the chain a, b, c and the diamond d, e, f, g.
 * The caller switches auto mode on.
 */
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { eventually } from '../../support/world.ts';

const NAMES = [...'abcdefghijkl'];
const AFTER = { b: ['a'], c: ['b'], e: ['d'], f: ['d'], g: ['e', 'f'] };

export async function twelveTasks(world, project, forge) {
  const ids = {};
  for (const name of NAMES) {
    const needs = AFTER[name] ?? [];
    const prompt = `A confidential wish for ${name}.`;
    world.cursor.script(prompt, [
      { shell: `cat /dev/null ${needs.join(' ')} && echo ${name} > ${name}` },
      { text: `Wrote ${name}.` },
    ]);
    ids[name] = (await project.add(prompt, { title: `Task ${name}`, dependsOn: needs.map((other) => ids[other]) })).id;
  }
  world.cursor.script('The check "ci" failed', [{ write: 'mended', content: '' }]);
  world.cursor.script('Please add a note', [{ write: 'note', content: '' }]);
  const bases = new Set();

  /**
   * CI and the reviewer answer each new head. The first of `a` fails, and the first of `h` needs a change. Twice, a
   * teammate pushes to main and the server is killed. Nothing in a stack is answered until `onStacked` has returned.
   */
  async function playTheTeam({ onStacked, onRestart }) {
    const [answered, disturbances] = [new Set(), [2, 6]];
    let [count, areStacksHeld] = [0, true];
    const areStacked = () => [...'cef'].every((name) => [...bases].some((seen) => seen.startsWith(`Task ${name}`)));
    const answer = async ({ number, title, state, head, base }) => {
      bases.add(`${title} into ${base.ref}`);
      if (state !== 'open' || answered.has(head.sha) || (areStacksHeld && /^Task [a-g]/.test(title))) return;
      const isFirst = !answered.has(title);
      answered.add(title).add(head.sha);
      await forge.setStatus(head.sha, isFirst && title === 'Task a' ? 'failure' : 'success');
      await (isFirst && title === 'Task h'
        ? forge.requestChanges(number, 'Please add a note.')
        : forge.approve(number));
    };
    const progress = () => count + answered.size + bases.size;
    const hasProgressed = async () => {
      // Listing is slow work for Gitea.
      await sleep(400);
      const [pulls, before] = [await forge.pulls(), progress()];
      for (const pull of pulls) await answer(pull);
      count = pulls.filter((pull) => pull.merged).length;
      return progress() > before;
    };
    while (count < NAMES.length) {
      await eventually(hasProgressed, () => `more than ${count} merges`);
      if (areStacksHeld && areStacked()) {
        await onStacked();
        areStacksHeld = false;
      }
      while (count >= disturbances[0]) {
        await forge.commit('main', `teammate-${disturbances.shift()}`);
        await world.restart();
        await onRestart();
      }
    }
  }

  async function expectEachMergedOnce() {
    for (const id of Object.values(ids)) await world.until(id, ({ status }) => status === 'done');
    const pulls = await forge.pulls();
    assert.deepEqual(
      pulls.map(({ title, merged, base }) => [title, merged, base.ref]).sort(),
      NAMES.map((name) => [`Task ${name}`, true, 'main']),
    );
    assert.ok(bases.has(`Task c into ${(await world.task(ids.b)).pushed.branch}`), [...bases].join('\n'));
    project.git('fetch', '-q', 'origin', '+main:refs/seen', '+refs/pull/*:refs/pulls/*');
    const others = ['mended', 'note', 'signalbox.yaml', 'teammate-2', 'teammate-6'];
    assert.deepEqual(project.git('ls-tree', '--name-only', 'refs/seen').split('\n'), [...NAMES, ...others]);
    const landed = project.git('log', '--reverse', '--format=%s', 'refs/seen').match(/(?<=^Task )\w/gm);
    assert.equal(landed.length, 12);
    for (const [child, parents] of Object.entries(AFTER))
      for (const parent of parents)
        assert.ok(landed.indexOf(parent) < landed.indexOf(child), `${child} landed before ${parent}`);
    const messages = project.git('log', '--format=%B', '--glob=refs/pulls/*', 'refs/seen');
    assert.doesNotMatch(JSON.stringify(pulls) + messages, /confidential/);
  }

  return { ids, playTheTeam, expectEachMergedOnce };
}
