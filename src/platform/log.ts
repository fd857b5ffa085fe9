import { mkdirSync, renameSync, statSync } from 'node:fs';
import { dirname } from 'node:path';

const ROTATE_BYTES = 10 * 1024 * 1024;

export type Log = (what: string, error: unknown) => void;

/** A log of faults that nobody was waiting to hear of. Requests and environments never go into it. */
export function faultLog(path: string): Log {
  let logger: Promise<{ error(details: object, message: string): void }> | undefined;
  const open = async () => {
    const { default: pino } = await import('pino');
    mkdirSync(dirname(path), { recursive: true });
    if ((statSync(path, { throwIfNoEntry: false })?.size ?? 0) > ROTATE_BYTES) renameSync(path, `${path}.1`);
    const file = pino.destination({ dest: path, sync: true, mode: 0o600, maxLength: 1 << 20 });
    // With a full disk there is nowhere left to report to.
    file.on('error', () => {});
    return pino({ timestamp: pino.stdTimeFunctions.isoTime }, file);
  };
  return (what, error) => {
    logger ??= open();
    logger.then((opened) => opened.error({ err: error }, what)).catch(() => {});
  };
}
