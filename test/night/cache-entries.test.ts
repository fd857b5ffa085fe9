import { readlinkSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CACHE_FOLDER, CacheStore } from '../../src/worker/cache/cache-store.ts';
import { read } from '../merging/support.ts';
import { systemProgram } from '../support/programs.ts';
import { setUpWorkbench } from '../support/workbench.ts';
import { logFile } from './support.ts';

const bench = setUpWorkbench();
const store = new CacheStore(join(bench.home, CACHE_FOLDER));
const cache = { key: ['lock'], paths: ['deps'] };
const messages = ({ warnings }) => warnings.map(({ message }) => message).join('\n');

function cached(setup, settings = {}, files = {}) {
  const installs = logFile(bench);
  const all = { setup: `echo x >> ${installs}; mkdir -p deps; ${setup}`, cache, ...settings };
  const project = bench.project({ '.gitignore': 'deps\n', lock: 'one\n', ...files }, all);
  return { ...project, start: () => project.work('true'), installs: () => installs.lines().length };
}

test('an entry is reused until its key files or its command change', async () => {
  const project = cached('cp lock deps/lib');
  await project.start();
  project.commit({ other: 'other\n' });
  const second = await project.start();
  expect([project.installs(), read(second.worktree, 'deps/lib'), second.warnings]).toEqual([1, 'one\n', []]);
  project.commit({ lock: 'two\n' });
  expect(read((await project.start()).worktree, 'deps/lib')).toBe('two\n');
  project.settings.setup = 'mkdir deps; echo new > deps/lib';
  expect(read((await project.start()).worktree, 'deps/lib')).toBe('new\n');
});

test('links, modes and workspaces survive, and lead into the copy', async () => {
  const setup = [
    'mkdir -p packages/a/deps; echo inner > packages/a/deps/lib; chmod 555 packages/a/deps/lib',
    'ln -s ../packages/a deps/relative; ln -s $PWD/packages/a deps/absolute; ln deps/../packages/a/deps/lib deps/hard',
  ];
  const settings = { cache: { ...cache, paths: ['deps', 'packages/*/deps'] } };
  const project = cached(setup.join('; '), settings, { 'packages/a/index': 'a\n' });
  const first = await project.start();
  const { worktree, warnings } = await project.start();
  expect([project.installs(), warnings]).toEqual([1, []]);
  expect(readlinkSync(join(worktree, 'deps/relative'))).toBe('../packages/a');
  expect(readlinkSync(join(worktree, 'deps/absolute'))).toBe(join(worktree, 'packages/a'));
  expect(statSync(join(worktree, 'packages/a/deps/lib')).mode & 0o777).toBe(0o555);
  expect(statSync(join(worktree, 'deps/hard')).ino).not.toBe(statSync(join(first.worktree, 'deps/hard')).ino);
});

test.skipIf(!systemProgram('python3'))('a Python virtual environment works at its new path', async () => {
  const script = `printf '#!%s/deps/bin/python\\nimport sys; print(sys.prefix)\\n' $PWD > deps/bin/tool`;
  const project = cached(`python3 -m venv --without-pip deps; ${script}; chmod +x deps/bin/tool`);
  await project.start();
  const { worktree } = await project.work('. deps/bin/activate; tool > prefix');
  expect([project.installs(), read(worktree, 'prefix')]).toEqual([1, `${worktree}/deps\n`]);
});

test.each([
  ['ln -s $HOME deps/out', {}, 'deps/out is a link that leads out of the worktree'],
  [String.raw`printf '\0%s' $PWD > deps/built`, {}, "deps/built is a binary file that holds the worktree's path"],
  ['true', { paths: ['deps', 'lock'] }, 'Git tracks files in lock'],
  ['true', { paths: ['missing'] }, 'Nothing that it made matches missing'],
])('`%s` with %j is not cached, and a warning says why', async (setup, change, why) => {
  const project = cached(setup, { cache: { ...cache, ...change } });
  expect(messages(await project.start())).toContain(why);
  await project.start();
  expect(project.installs()).toBe(2);
});

test('what setup made outside the paths is named, and a copy that is not ignored stays out of the task', async () => {
  const project = cached('touch deps/lib extra', {}, { '.gitignore': 'extra\n' });
  expect(messages(await project.start())).toContain('Setup also wrote extra');
  expect([(await project.work('touch own')).files, project.installs()]).toEqual([['own'], 1]);
});

test('the least recently used entries make room', async () => {
  await store.remove(store.list().map(({ name }) => name));
  const [used, unused, newest, huge] = [1, 1, 1, 3].map((megabytes) =>
    cached(`head -c ${megabytes}000000 /dev/urandom > deps/lib`, { cacheLimitBytes: 2.5e6 }),
  );
  for (const project of [used, unused, used, newest]) await project.start();
  expect(messages(await huge.start())).toContain('cacheLimitGb allows');
  expect(store.list().map(({ projectId }) => projectId)).toEqual([newest.id, used.id]);
});
