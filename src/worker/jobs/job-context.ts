import type { Reply } from '../../contracts/conversations.ts';
import type { JobEvent } from '../../contracts/worker-jobs.ts';
import type { NewRequest } from '../../providers/provider.ts';
import type { WorkerParts } from '../parts.ts';

export interface JobContext extends WorkerParts {
  /** Aborted when the job is to stop. */
  signal: AbortSignal;
  emit(event: JobEvent): void;
  /** A promise while the journal can't be written. */
  blocked(): Promise<void> | undefined;
  /** Waits for a person. Rejects when `signal` aborts. */
  ask(request: NewRequest, signal: AbortSignal): Promise<Reply>;
}
