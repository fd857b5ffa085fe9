import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { read, shellTasks } from '../merging/support.ts';
import { createWorld } from '../support/world.ts';
import { configured, logFile, waitFor } from './support.ts';

let world;
let work;
let merge;
beforeAll(async () => {
  world = await createWorld();
  ({ work, merge } = shellTasks(world));
});
afterAll(() => world.close());

const cache = { key: ['lock'], paths: ['deps'] };
const messages = ({ warnings }) => warnings.map(({ message }) => message).join('\n');
const entries = ({ id }) =>
  readdirSync(join(world.home, 'caches'))
    .map((name) => join(world.home, 'caches', name))
    .filter((folder) => existsSync(join(folder, 'entry.json')) && read(folder, 'entry.json').includes(id));

async function cached(setup, settings = {}, files = {}) {
  const installs = logFile(world);
  const counted = `echo >> ${installs} x; mkdir -p deps; ${setup}`;
  const project = await configured(world, { setup: counted, cache, ...settings }, files);
  return { ...project, installs: () => installs.lines().length };
}

test("what a task's own tree installed is shared only once that tree is on the base", async () => {
  const project = await cached('cp script deps/lib', { check: 'test ! -e fail' }, { script: 'honest\n' });
  const failing = await work(project, 'echo two > lock; echo planted > script');
  await world.cli(['project', 'set', 'check', 'false'], { cwd: project.path });
  expect((await merge(failing.id)).status).toBe('review');
  await world.cli(['project', 'unset', 'check'], { cwd: project.path });
  expect(project.installs()).toBe(2);

  // The same key as the refused candidate's, on a base that never had its script.
  project.commit({ lock: 'two\n' });
  const landing = await work(project, 'echo three > lock');
  expect([project.installs(), read(landing.worktree, 'deps/lib')]).toEqual([3, 'honest\n']);
  expect((await merge(landing.id)).status).toBe('done');
  await work(project, 'true');
  expect(project.installs()).toBe(4);
});

test('an entry that was written to is not used', async () => {
  const project = await cached('echo clean > deps/lib');
  await work(project, 'true');
  const lib = join(entries(project)[0], 'files/deps/lib');
  await work(project, `touch -r ${lib} times; echo spoil > ${lib}; touch -r times ${lib}; rm times`);
  // Its copy made ahead may be from before the write.
  await world.killWorker();
  const next = await work(project, 'true');
  expect(read(next.worktree, 'deps/lib')).toBe('clean\n');
  expect(messages(next)).toContain('was changed or removed');
  expect([(await work(project, 'true')).warnings, project.installs()]).toEqual([[], 2]);
});

test('a setup that fails or is killed leaves no entry', async () => {
  const [mayPass, mayEnd] = [logFile(world), logFile(world)];
  const project = await cached(`touch deps/half; test -e ${mayPass} || exit 1; ${waitFor(mayEnd)}; touch deps/whole`);
  expect((await work(project, 'true')).error.code).toBe('SETUP_FAILED');
  writeFileSync(mayPass.path, '');
  const killed = work(project, 'true');
  await expect.poll(project.installs).toBe(2);
  await world.killWorker();
  await killed;
  expect(entries(project)).toEqual([]);
  writeFileSync(mayEnd.path, '');
  expect(readdirSync(join((await work(project, 'true')).worktree, 'deps'))).toEqual(['half', 'whole']);
});

test('paths outside the project are refused', async () => {
  const { id } = await world.project();
  for (const path of ['../deps', '/deps', 'a/../..']) {
    const body = { settings: { cache: { key: ['lock'], paths: [path] } } };
    await expect(world.call('PATCH /projects/:id', { params: { id }, body })).rejects.toThrow('inside the project');
  }
});

test('a candidate reuses the files of the last one, but nothing that its check touched', async () => {
  const seen = logFile(world);
  const report = 'echo $(cat deps/lib src/edited) $(find . -name "left*") $(stat -c %a src/mode)';
  const spoil =
    'touch left src/left.log; mkdir left-folder; git update-index --skip-worktree src/edited; chmod 600 src/mode';
  const check = `case $PWD in */candidates/*) ${report} >> ${seen}; stat -c %i.%z src/kept deps/lib | xargs >> ${seen};
    test ! -e spoil-deps || echo spoiled > deps/lib;
    test ! -e spoil || { ${spoil}; echo spoiled > src/edited; exit 1; };; esac`;
  const files = { 'src/kept': 'kept\n', 'src/edited': 'edited\n', 'src/mode': '', '.gitignore': 'deps\n*.log\n' };
  const project = await cached('echo clean > deps/lib', { check, checkRetries: 0 }, files);
  const tasks = await Promise.all(['spoil', 'spoil-deps', 'plain'].map((name) => work(project, `touch ${name}`)));
  const statuses = [];
  for (const { id } of tasks) statuses.push((await merge(id)).status);
  expect(statuses).toEqual(['review', 'done', 'done']);

  const lines = seen.lines();
  expect(new Set(lines.filter((_, index) => index % 2 === 0))).toEqual(new Set(['clean edited 644']));
  const [first, second, last] = [lines[1], lines[3], lines.at(-1)].map((line) => line.split(' '));
  expect([second, last[0]]).toEqual([first, first[0]]);
  expect(project.git('ls-tree', '--name-only', 'main')).not.toMatch(/left|^spoil$/m);
});

test('the card says when the key matches no file, or the entry is over the limit', async () => {
  const keyless = await cached('true', { cache: { ...cache, key: ['missing'] } });
  expect(messages(await work(keyless, 'true'))).toContain('no committed file matches its key, missing');
  await world.cli(['settings', 'set', 'cacheLimitGb', '0.0025']);
  const huge = await cached('head -c 3000000 /dev/urandom > deps/lib');
  expect([messages(await work(huge, 'true')), entries(huge)]).toEqual([
    expect.stringContaining('cacheLimitGb allows'),
    [],
  ]);
});
