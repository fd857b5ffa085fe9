// Installs the dependencies unless they are there already. It must run with nothing but Node.
import { execSync } from 'node:child_process';
import { existsSync, lstatSync, statSync } from 'node:fs';

const installed = 'node_modules/.package-lock.json';
const isOutdated = () =>
  !lstatSync('node_modules').isSymbolicLink() &&
  statSync('package-lock.json').mtimeMs > statSync(installed).mtimeMs + 5000;

if (!existsSync(installed) || !existsSync('node_modules/tsdown') || isOutdated()) {
  console.error('Installing dependencies. This takes about a minute.');
  // As `prepare`, this inherits the settings of the npm that runs it, and must not be run again by its own install.
  const here = '--global=false --location=project --no-dry-run --ignore-scripts';
  execSync(`npm ci --include=dev --include=optional --no-audit --no-fund ${here}`, {
    stdio: ['ignore', process.stderr, process.stderr],
  });
}
