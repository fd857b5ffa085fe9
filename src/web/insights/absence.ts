import { stored } from '../lib/stored.ts';

const AWAY_MS = 30 * 60_000;
const NOTED_EVERY_MS = 10_000;

const lastActive = stored('away.lastActive', 0);

/** When the user last left for a good while, or 0. An open tab is no sign of presence: only keys and the pointer are. */
export const awaySince = stored('away.since', 0);

function noteActivity(): void {
  const idle = Date.now() - lastActive.get();
  if (idle < NOTED_EVERY_MS) return;
  if (idle >= AWAY_MS) awaySince.set(lastActive.get());
  lastActive.set(Date.now());
}

noteActivity();
for (const type of ['pointermove', 'pointerdown', 'keydown']) addEventListener(type, noteActivity, { passive: true });
