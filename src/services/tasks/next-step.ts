import type { RunStatus } from '../../contracts/conversations.ts';
import type { JobRecord } from '../../store/records.ts';

export type Step = 'next-turn' | 'check' | 'repair' | 'settle' | 'fail' | 'stop';

interface Situation {
  stopping?: JobRecord['stopping'];
  hasQueuedTurn: boolean;
}

export function stepAfterRun({
  status,
  stopping,
  hasQueuedTurn,
  needsCheck,
}: Situation & { status: RunStatus; needsCheck: boolean }): Step {
  if (stopping === 'interrupt' && hasQueuedTurn) return 'next-turn';
  if (stopping === 'stop' || status === 'stopped') return 'stop';
  if (status !== 'completed') return 'fail';
  if (hasQueuedTurn) return 'next-turn';
  return needsCheck ? 'check' : 'settle';
}

/** `passed` is absent when the check did not run to its end. */
export function stepAfterCheck({
  passed,
  stopping,
  hasQueuedTurn,
  repairsLeft,
}: Situation & { passed?: boolean; repairsLeft: number }): Step {
  if (stopping === 'stop') return 'stop';
  if (hasQueuedTurn) return 'next-turn';
  if (passed === undefined) return stopping ? 'stop' : 'fail';
  if (passed) return 'settle';
  return repairsLeft > 0 ? 'repair' : 'fail';
}
