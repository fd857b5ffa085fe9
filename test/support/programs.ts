import { accessSync, constants } from 'node:fs';
import { delimiter, join } from 'node:path';

function locate(name) {
  const folders = [...(process.env.PATH ?? '').split(delimiter), '/usr/sbin'];
  return folders
    .map((folder) => join(folder, name))
    .find((path) => {
      try {
        accessSync(path, constants.X_OK);
        return true;
      } catch {
        return false;
      }
    });
}

/** The headless shell comes first, since it takes a quarter less CPU. */
export const CHROMIUMS = ['chromium-headless-shell', 'chromium', 'chromium-browser', 'google-chrome'];

/** The path of the first of these programs that is installed. Without one, tests that need it are skipped, except in CI. */
export function systemProgram(...names) {
  const path = names.map(locate).find(Boolean);
  if (path) return path;
  if (process.env.CI) throw new Error(`CI must install ${names[0]}.`);
  console.warn(`${names[0]} is not installed: the tests that need it are skipped.`);
  return undefined;
}
