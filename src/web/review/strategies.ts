import type { MergeStrategy } from '../../contracts/merging.ts';

export const STRATEGIES: { value: MergeStrategy; label: string }[] = [
  { value: 'squash', label: 'Squash into one commit' },
  { value: 'merge', label: 'Make a merge commit' },
  { value: 'rebase', label: 'Rebase its commits' },
];
