import { createHash } from 'node:crypto';
import { KEEP_ALIVE } from '../keep-alive.ts';

export interface KubernetesSettings {
  image: string;
  context?: string;
  namespace?: string;
  cpu?: string;
  memory?: string;
  nodeSelector?: Record<string, string>;
  secrets?: string[];
  pullSecrets?: string[];
}

export const POD_ROOT = '/signalbox';
export const CONTAINER = 'worker';
export const SETTINGS_LABEL = 'signalbox/settings';

interface Reasoned {
  reason?: string;
  message?: string;
}

interface ContainerState {
  running?: object;
  waiting?: Reasoned;
  terminated?: Reasoned & { finishedAt?: string };
}

/** The parts of a pod that are read here. */
export interface Pod {
  metadata: { labels?: Record<string, string>; deletionTimestamp?: string };
  status?: Reasoned & {
    phase?: string;
    conditions?: (Reasoned & { type: string; status: string })[];
    containerStatuses?: { name: string; state?: ContainerState; lastState?: ContainerState }[];
  };
}

export function podManifest(name: string, labels: Record<string, string>, settings: KubernetesSettings) {
  const { image, cpu, memory, nodeSelector, secrets, pullSecrets } = settings;
  const spec = {
    // A container that is restarted finds its files in the volume.
    restartPolicy: 'Always',
    terminationGracePeriodSeconds: 5,
    automountServiceAccountToken: false,
    enableServiceLinks: false,
    nodeSelector,
    imagePullSecrets: pullSecrets?.map((secret) => ({ name: secret })),
    volumes: [{ name: 'work', emptyDir: {} }],
    containers: [
      {
        name: CONTAINER,
        image,
        command: ['sh', '-c', KEEP_ALIVE],
        envFrom: secrets?.map((secret) => ({ secretRef: { name: secret } })),
        resources: { requests: { cpu, memory }, limits: { memory } },
        securityContext: { allowPrivilegeEscalation: false },
        volumeMounts: [{ name: 'work', mountPath: POD_ROOT }],
      },
    ],
  };
  const digest = createHash('sha256').update(JSON.stringify(spec)).digest('hex').slice(0, 12);
  const allLabels = { 'app.kubernetes.io/managed-by': 'signalbox', ...labels, [SETTINGS_LABEL]: digest };
  return { apiVersion: 'v1', kind: 'Pod', metadata: { name, labels: allLabels }, spec };
}

export interface PodState {
  /** `starting` needs only time, `held` may need a person, `leaving` is being deleted, and `ended` has to be. */
  stage: 'running' | 'starting' | 'held' | 'leaving' | 'ended';
  /** What follows "The pod". */
  says: string;
  /** Its container has run, so it may hold files. */
  hasRun: boolean;
  /** When its container was last ended for want of memory. */
  outOfMemoryAt?: string;
}

export function podState({ metadata, status = {} }: Pod): PodState {
  const { state = {}, lastState = {} } = status.containerStatuses?.find(({ name }) => name === CONTAINER) ?? {};
  const condition = (type: string, value: string) =>
    status.conditions?.find((entry) => entry.type === type && entry.status === value);
  const ending = state.terminated ?? lastState.terminated;
  const outOfMemoryAt = ending?.reason === 'OOMKilled' ? (ending.finishedAt ?? '') : undefined;
  const is = (stage: PodState['stage'], says: string, cause?: Reasoned): PodState => {
    const why = (cause?.message ?? cause?.reason)?.trim().replace(/\.$/, '');
    const hasRun = Boolean(state.running ?? ending) && stage !== 'leaving' && stage !== 'ended';
    return { stage, says: why ? `${says}: ${why}` : says, hasRun, outOfMemoryAt };
  };

  const eviction = status.reason === 'Evicted' ? status : condition('DisruptionTarget', 'True');
  const hasEnded = status.phase === 'Failed' || status.phase === 'Succeeded';
  if (metadata.deletionTimestamp || hasEnded) {
    const stage = metadata.deletionTimestamp ? 'leaving' : 'ended';
    if (eviction) return is(stage, 'was evicted', eviction);
    return stage === 'leaving' ? is(stage, 'was deleted') : is(stage, 'has ended', status);
  }
  if (state.running) return is('running', 'is running');
  const { waiting } = state;
  if (/ImagePull|ImageNeverPull|InvalidImageName/.test(waiting?.reason ?? ''))
    return is('held', "can't pull its image", waiting);
  if (outOfMemoryAt !== undefined) return is('starting', 'ran out of memory, and is being restarted');
  const unscheduled = condition('PodScheduled', 'False');
  if (unscheduled) return is('held', 'is pending', unscheduled);
  if (/Error|BackOff/.test(waiting?.reason ?? '')) return is('held', "can't start its container", waiting);
  return is('starting', 'is pending, while its image is pulled and its container starts');
}
