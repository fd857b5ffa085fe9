import { refusal } from '../../contracts/failure.ts';
import type { ConversationRecord } from '../../store/records.ts';

/** Refuses one that is deleted, or in the merge queue. */
export function usable<Record extends ConversationRecord>(record: Record): Record {
  if (record.deletedAt) {
    throw refusal(
      'TASK_DELETED',
      `${record.id} has been deleted.`,
      record.kind === 'task' ? `Bring it back with \`signalbox task restore ${record.id}\`.` : undefined,
    );
  }
  if (record.kind === 'task' && record.merge)
    throw refusal('TASK_MERGING', `${record.id} is in the merge queue.`, 'Wait for it, or stop it.');
  return record;
}

/** For what can only happen between turns. */
export function atRest<Record extends ConversationRecord>(record: Record, action: string): Record {
  if (usable(record).jobId)
    throw refusal(
      'TASK_BUSY',
      `${record.id} is at work, so it can't be ${action} now.`,
      'Wait for it, or stop it first.',
    );
  return record;
}
