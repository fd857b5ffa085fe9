import { defineConfig } from 'tsdown';

const shared = {
  platform: 'node',
  target: 'node20',
  dts: false,
  deps: { onlyBundle: false },
  logLevel: 'warn',
} as const;

// The worker has its own folder because it is copied, whole, to wherever it runs.
export default defineConfig([
  { ...shared, entry: { signalbox: 'src/cli/main.ts' }, outDir: 'dist/cli' },
  { ...shared, entry: { worker: 'src/worker/main.ts' }, outDir: 'dist/worker' },
]);
