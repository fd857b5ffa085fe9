import { Failure } from '../../contracts/failure.ts';
import { listSome } from '../../platform/text.ts';
import type { TaskRecord } from '../../store/records.ts';

export function conflictFailure({ id, baseBranch, merge }: TaskRecord, files: string[]): Failure {
  const isRevert = merge?.kind === 'revert';
  return new Failure({
    code: 'MERGE_CONFLICT',
    message: `${isRevert ? 'Reverting it' : 'It'} conflicts with ${baseBranch} in ${listSome(files)}. Nothing was changed.`,
    suggestion: isRevert
      ? `Ask the agent to undo it: \`signalbox task send ${id} "Undo this change"\`.`
      : `Ask the agent to resolve it: \`signalbox task resolve ${id}\`.`,
    files: files.slice(0, 200),
  });
}
