import { defineConfig } from '@playwright/test';
import { CHROMIUMS, systemProgram } from './test/support/programs.ts';

const chromium = systemProgram(...CHROMIUMS);

export default defineConfig({
  testDir: 'test/browser',
  testMatch: chromium ? '**/*.spec.ts' : [],
  fullyParallel: true,
  workers: 2,
  forbidOnly: Boolean(process.env.CI),
  reporter: 'list',
  // Limits for a hang, not measures of speed.
  timeout: 180_000,
  expect: { timeout: 45_000 },
  use: {
    viewport: { width: 1280, height: 800 },
    actionTimeout: 45_000,
    screenshot: 'only-on-failure',
    // Without a graphics card, spinners in many tabs would take a core.
    contextOptions: { reducedMotion: 'reduce' },
    launchOptions: {
      executablePath: chromium,
      args: ['--disable-gpu', '--disable-quic', '--disable-background-networking', '--disable-component-update'],
    },
  },
});
