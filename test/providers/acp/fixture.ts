import { join } from 'node:path';
import { acpDescriptor } from '../../../src/providers/acp/descriptor.ts';
import { providerBench } from '../../support/acp/drive.ts';
import { createAcpAgent } from '../../support/acp/index.ts';

export async function setUp(agentOptions = {}) {
  const bench = providerBench();
  const agent = createAcpAgent(join(bench.root, 'agent'), agentOptions);
  const descriptor = acpDescriptor({ name: 'my-agent', command: agent.command, keyVariable: 'MY_KEY' });
  const provider = await descriptor.create(bench.context);
  return { ...bench, agent, provider, open: (options = {}) => provider.openSession({ ...bench.options, ...options }) };
}
