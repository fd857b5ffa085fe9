import { forJobs } from '../platform/environment.ts';
import { isRecord } from '../platform/lines.ts';

/** On another machine, a job or a call gets the worker's own environment, with the variables that it was sent on top. */
export function overOwnEnvironment<Value>(value: Value): Value {
  if (!isRecord(value)) return value;
  return {
    ...value,
    ...(isRecord(value.baseEnv) && { baseEnv: { ...forJobs(process.env), ...value.baseEnv } }),
    ...(isRecord(value.agent) && { agent: overOwnEnvironment(value.agent) }),
  };
}
