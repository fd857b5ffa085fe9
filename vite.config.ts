import tailwindcss from '@tailwindcss/vite';
import react from '@vitejs/plugin-react';
import { defineConfig } from 'vite';
import { licenses } from './scripts/licenses.mjs';

// These get in through the style sheet, or the event stream's worker.
const UNSEEN = ['tailwindcss', '@fontsource-variable/inter', 'eventsource-parser'];

export default defineConfig({
  root: 'src/web',
  plugins: [react(), tailwindcss(), licenses(UNSEEN)],
  worker: { format: 'es' },
  build: {
    outDir: '../../dist/web',
    emptyOutDir: true,
    // The Content-Security-Policy takes fonts and scripts only as files.
    assetsInlineLimit: 0,
    reportCompressedSize: false,
    chunkSizeWarningLimit: 1000,
    rolldownOptions: {
      // Libraries carry directives for React's compiler, which mean nothing in a bundle.
      onLog: (level, log, print) => (log.code === 'MODULE_LEVEL_DIRECTIVE' ? undefined : print(level, log)),
    },
  },
});
