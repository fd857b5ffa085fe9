// For `npm install --global GIT_URL`, npm builds a temporary clone with a second `npm install`, which inherits
// `--global`. That one moves the folder being installed aside and links the clone in its place, and the link is left
// dangling when the clone is deleted. This runs in between, and puts the folder back.
import { existsSync, lstatSync, mkdirSync, readdirSync, realpathSync, renameSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';

const { _PACOTE_NO_PREPARE_: fromGit, npm_config_global_prefix: prefix, npm_package_name: name } = process.env;

if (fromGit && prefix && name) {
  const modules = join(prefix, process.platform === 'win32' ? '' : 'lib', 'node_modules');
  const folder = join(modules, name);
  const isLink = lstatSync(folder, { throwIfNoEntry: false })?.isSymbolicLink();
  if (isLink && existsSync(folder) && realpathSync(folder) === realpathSync('.')) {
    const aside = readdirSync(modules).find((entry) => new RegExp(`^\\.${name}-\\w{8}$`).test(entry));
    unlinkSync(folder);
    if (aside) renameSync(join(modules, aside), folder);
    else mkdirSync(folder);
  }
}
