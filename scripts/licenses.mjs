// A bundler plugin that puts the licences of all bundled packages beside the bundle.
import { readdirSync, readFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';

const PACKAGE_FOLDER = /^\0?(.*node_modules\/(?:@[^/]+\/)?[^/]+)\//;

function notice(folder) {
  const { name, version, license, author, repository } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const texts = readdirSync(folder)
    .filter((file) => /^(licen[cs]e|copying|notice)/i.test(file))
    .map((file) => readFileSync(join(folder, file), 'utf8').trim());
  const credit = ['The package has no licence file.', author?.name ?? author, repository?.url ?? repository];
  const body = texts.length > 0 ? texts.join('\n\n') : credit.filter(Boolean).join('\n');
  return `${name} ${version} (${license ?? 'see below'})\n\n${body}\n`;
}

/** `unseen` names packages that get in without being a module of the bundle, as through a style sheet. */
export function licenses(unseen = []) {
  return {
    name: 'licenses',
    generateBundle(_options, bundle) {
      const ids = Object.values(bundle).flatMap((file) => file.moduleIds ?? []);
      const folders = [
        ...ids.flatMap((id) => PACKAGE_FOLDER.exec(id.replaceAll('\\', '/'))?.[1] ?? []),
        ...unseen.map((name) => realpathSync(join('node_modules', name))),
      ];
      const notices = new Set([...new Set(folders)].map(notice));
      const source = [...notices].sort().join(`\n${'-'.repeat(80)}\n\n`);
      this.emitFile({ type: 'asset', fileName: 'THIRD-PARTY-LICENSES.txt', source });
    },
  };
}
