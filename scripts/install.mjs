// Installs the dependencies unless they are there already. It must run with nothing but Node.
import { execSync } from 'node:child_process';
import { existsSync, lstatSync, statSync } from 'node:fs';

const installed = 'node_modules/.package-lock.json';
const isOutdated = () =>
  !lstatSync('node_modules').isSymbolicLink() &&
  statSync('package-lock.json').mtimeMs > statSync(installed).mtimeMs + 5000;

if (!existsSync(installed) || !existsSync('node_modules/tsdown') || isOutdated()) {
  execSync('npm ci --include=dev --no-audit --no-fund', { stdio: ['ignore', process.stderr, process.stderr] });
}
