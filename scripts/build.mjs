// Builds each part whose sources have changed. Parts can be named: `node scripts/build.mjs node`.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const shared = ['package.json', 'package-lock.json', 'scripts/licenses.mjs'];
const nodeFolders = readdirSync('src').flatMap((name) => (name === 'web' ? [] : [`src/${name}`]));
const parts = {
  node: {
    build: async () => (await import('tsdown')).build({ logLevel: 'warn' }),
    output: 'dist/cli',
    inputs: [...shared, 'tsdown.config.ts', ...nodeFolders],
  },
  web: {
    build: async () => (await import('vite')).build({ configFile: 'vite.config.ts', logLevel: 'warn' }),
    output: 'dist/web',
    inputs: [...shared, 'vite.config.ts', 'src/web', 'src/client', 'src/contracts'],
  },
};

function hashOf(paths, hash = createHash('sha256')) {
  for (const path of paths) {
    if (!statSync(path).isDirectory()) hash.update(path).update(readFileSync(path));
    else
      hashOf(
        readdirSync(path).map((name) => join(path, name)),
        hash,
      );
  }
  return hash;
}

const named = process.argv.slice(2);
for (const [name, { build, output, inputs }] of Object.entries(parts)) {
  if ((named.length > 0 && !named.includes(name)) || !inputs.every(existsSync)) continue;
  const stamp = `.cache/${name}.built`;
  const hash = hashOf(inputs).digest('hex');
  if (existsSync(output) && existsSync(stamp) && readFileSync(stamp, 'utf8') === hash) continue;
  console.error(`Building ${output}.`);
  await build();
  mkdirSync('.cache', { recursive: true });
  writeFileSync(stamp, hash);
}
