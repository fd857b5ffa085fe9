import { defineConfig } from 'tsdown';
import { licenses } from './scripts/licenses.mjs';

const shared = {
  platform: 'node',
  target: 'node20',
  dts: false,
  deps: { onlyBundle: false },
  logLevel: 'warn',
} as const;

// The worker has its own folder because it is copied, whole, to wherever it runs.
export default defineConfig([
  { ...shared, plugins: [licenses()], entry: { signalbox: 'src/cli/main.ts' }, outDir: 'dist/cli' },
  { ...shared, plugins: [licenses()], entry: { worker: 'src/worker/main.ts' }, outDir: 'dist/worker' },
]);
