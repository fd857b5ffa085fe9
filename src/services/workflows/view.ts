import type { WorkflowProgress } from '../../contracts/workflows.ts';
import type { WorkflowState } from '../../store/records.ts';
import type { Store } from '../../store/store.ts';
import { nextMove } from './next-move.ts';
import { readJson, readText } from './texts.ts';

export function workflowView(store: Store, state: WorkflowState, whole: boolean): WorkflowProgress {
  const { name, at, stage, edited, created } = state;
  const move = stage === 'gate' ? nextMove(state) : undefined;
  return {
    name,
    step: at,
    ended: stage === 'ended',
    edited,
    created,
    steps: state.steps.map(({ promptId: _, ...step }) => step),
    gate: move?.type === 'wait' ? move.reason : undefined,
    ...(whole && {
      plan: readText(store, state.planId),
      verdict: readJson(store, state.verdictId),
      breakdown: readJson(store, state.breakdownId),
    }),
  };
}
