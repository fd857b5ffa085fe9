import type { WorkflowStep } from './workflows.ts';

/** A step in a few words: `plan (deep, you approve)`. */
export function stepSummary({ name, profile, model, gate }: WorkflowStep): string {
  const remarks = [profile ?? model, gate === 'person' && 'you approve'].filter(Boolean);
  return remarks.length > 0 ? `${name} (${remarks.join(', ')})` : name;
}
