import type { ConversationRecord } from '../../store/records.ts';

export function isAtGate({ status, waitingFor, jobId }: ConversationRecord): boolean {
  return status === 'waiting' && waitingFor === 'approval' && !jobId;
}
