/**
 * A stand-in for `gh`, and real bare repositories behind https://github.invalid/OWNER/app.git. The project gets
 * acme/app as its origin. scratch.ts sets GH_PATH, so the product can find no other `gh`.
 *
 * change({ issues, pulls, logs, failure })   replaces parts of GitHub's state, in the shapes that `gh` prints
 * changePull(number, fields)   `inline` holds its comments on lines.   pull(number) reads one.   calls() lists each call
 * commit(branch, files, owner) someone else's commit.   merge(number) squashes a pull request into its base
 * openPull(fields, files)      someone else's pull request; with `owner`, from a fork.   git(owner, ...args), uninstall()
 */
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { writeFiles } from '../scratch.ts';

export function installGitHub({ root, env }, project) {
  const folder = mkdtempSync(join(root, 'github-'));
  const file = (name) => join(folder, name);
  const bare = (owner) => join(folder, owner, 'app.git');
  const run = (cwd, ...args) => execFileSync('git', args, { cwd, env, encoding: 'utf8', stdio: 'pipe' }).trim();
  const state = () => JSON.parse(readFileSync(file('state.json'), 'utf8'));
  const inClone = (owner, branch, work) => {
    const clone = mkdtempSync(file('clone-'));
    run(clone, 'clone', '-q', bare(owner), '.');
    const exists = run(clone, 'branch', '-r', '--list', `origin/${branch}`);
    run(clone, 'checkout', '-q', '-B', branch, `origin/${exists ? branch : 'main'}`);
    work(clone);
    run(clone, 'add', '-A');
    run(clone, 'commit', '-q', '-m', 'Made on GitHub');
    run(clone, 'push', '-q', 'origin', branch);
    return run(clone, 'rev-parse', 'HEAD');
  };

  for (const owner of ['acme', 'fork']) {
    mkdirSync(file(owner));
    run(folder, 'clone', '-q', '--bare', project.path, bare(owner));
  }
  project.git('remote', 'add', 'origin', 'https://github.invalid/acme/app.git');
  project.git('config', `url.${folder}/.insteadOf`, 'https://github.invalid/');
  project.git('fetch', '-q', 'origin');
  writeFileSync(file('state.json'), JSON.stringify({ issues: [], pulls: [], logs: {} }));
  const program = JSON.stringify(fileURLToPath(new URL('program.cjs', import.meta.url)));
  writeFileSync(env.GH_PATH, `#!${process.execPath}\nrequire(${program})(${JSON.stringify(folder)});\n`, {
    mode: 0o755,
  });

  const github = {
    git: (owner, ...args) => run(bare(owner), ...args),
    pull: (number) => state().pulls.find((pull) => pull.number === number),
    calls: () =>
      (existsSync(file('calls')) ? readFileSync(file('calls'), 'utf8') : '')
        .split('\n')
        .slice(0, -1)
        .map((line) => JSON.parse(line)),
    change(parts) {
      writeFileSync(file('state.next'), JSON.stringify({ ...state(), ...parts }));
      renameSync(file('state.next'), file('state.json'));
    },
    changePull: (number, fields) =>
      github.change({ pulls: state().pulls.map((pull) => (pull.number === number ? { ...pull, ...fields } : pull)) }),
    commit: (branch, files, owner = 'acme') => inClone(owner, branch, (clone) => writeFiles(clone, files)),
    openPull(fields, files) {
      const { number, headRefName, owner = 'acme' } = fields;
      github.commit(headRefName, files, owner);
      github.git('acme', 'fetch', '-q', bare(owner), `${headRefName}:refs/pull/${number}/head`);
      github.change({ pulls: [...state().pulls, fields] });
    },
    merge(number) {
      const { headRefName, owner = 'acme', baseRefName = 'main' } = github.pull(number);
      const oid = inClone('acme', baseRefName, (clone) => {
        run(clone, 'fetch', '-q', bare(owner), headRefName);
        run(clone, 'merge', '-q', '--squash', 'FETCH_HEAD');
      });
      github.changePull(number, { state: 'MERGED', mergeCommit: { oid } });
      return oid;
    },
    uninstall: () => rmSync(env.GH_PATH),
  };
  return github;
}

/** A synthetic review, with a check that passed and one that failed. */
export const REVIEWED = {
  reviewDecision: 'CHANGES_REQUESTED',
  reviews: [
    { id: 'R1', author: { login: 'reviewer' }, body: 'Please cover the empty cart.', state: 'CHANGES_REQUESTED' },
  ],
  inline: [
    {
      id: 1,
      user: { login: 'reviewer' },
      body: 'This rounds twice.',
      path: 'cart.js',
      line: 1,
      diff_hunk: '@@ -0,0 +1 @@\n+total',
    },
  ],
  statusCheckRollup: [
    { context: 'preview', state: 'SUCCESS', targetUrl: 'https://preview.invalid/1' },
    {
      workflowName: 'CI',
      name: 'test',
      conclusion: 'FAILURE',
      detailsUrl: 'https://github.invalid/acme/app/actions/runs/5/job/77',
    },
  ],
};
