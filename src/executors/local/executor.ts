import { join } from 'node:path';
import { forJobs } from '../../platform/environment.ts';
import { connectToWorker } from '../../worker/connect.ts';
import { workerFolder } from '../../worker/folder.ts';
import type { Executor } from '../executor.ts';

/** Jobs bring their own environment, so the worker keeps nobody's keys. */
const WORKER_VARIABLES = /^(PATH|Path|HOME|USERPROFILE|TMPDIR|TEMP|TMP|LANG|SystemRoot|ComSpec)$/;

export function localExecutor(home: string): Executor {
  const env = Object.fromEntries(Object.entries(forJobs(process.env)).filter(([name]) => WORKER_VARIABLES.test(name)));
  return {
    name: 'local',
    kind: 'local',
    onThisMachine: true,
    isolated: false,
    scopeOf: () => 'shared',
    connect: (_scope, code) => connectToWorker(workerFolder(home, code.version), join(code.folder, code.entry), env),
  };
}
