// Runs a TypeScript file on Node 20, which can't by itself: `node scripts/run-typescript.mjs FILE [ARGS]`.
import { resolve } from 'node:path';
import { runnerImport } from 'vite';

const [file] = process.argv.splice(2, 1);
await runnerImport(resolve(file), { logLevel: 'error' });
process.exit();
