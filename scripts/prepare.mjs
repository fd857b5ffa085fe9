// Builds for `npm pack`, `npm ci` and an install from a git URL. It must run with nothing but Node.
//
// For `npm install --global GIT_URL`, npm builds a temporary clone with a second `npm install`, which inherits
// `--global`. That one moves the folder being installed aside, while dependencies are still being unpacked into it, and
// links the clone in its place. Left alone, the link dangles once the clone is deleted.
import {
  cpSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  unlinkSync,
} from 'node:fs';
import { dirname, join } from 'node:path';

const { _PACOTE_NO_PREPARE_: fromGit, npm_config_global_prefix: prefix, npm_package_name: name } = process.env;

/** The globally installed folder, if it has been replaced by a link to this clone. */
function displacedFolder() {
  if (!fromGit || !prefix || !name) return undefined;
  const folder = join(prefix, process.platform === 'win32' ? '' : 'lib', 'node_modules', name);
  const isOurLink =
    existsSync(folder) && lstatSync(folder).isSymbolicLink() && realpathSync(folder) === realpathSync('.');
  return isOurLink ? folder : undefined;
}

function putBack(folder) {
  const aside = readdirSync(dirname(folder)).find((entry) => new RegExp(`^\\.${name}-\\w{8}$`).test(entry));
  unlinkSync(folder);
  if (aside) renameSync(join(dirname(folder), aside), folder);
  else mkdirSync(folder);
}

/** Files that were unpacked while the folder was away are missing, so it gets the clone's whole copies. */
function replaceDependencies(folder) {
  const { packages } = JSON.parse(readFileSync('package-lock.json', 'utf8'));
  const paths = Object.keys(packages).filter((path) => path && !packages[path].dev && existsSync(path));
  for (const path of paths) rmSync(join(folder, path), { recursive: true, force: true });
  for (const path of paths) cpSync(path, join(folder, path), { recursive: true, verbatimSymlinks: true });
}

const displaced = displacedFolder();
if (displaced) putBack(displaced);
await import('./install.mjs');
await import('./build.mjs');
if (displaced) replaceDependencies(displaced);
