import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { conformance } from './support/conformance.ts';
import { displaceLink, setUpSite } from './support/site.ts';

const site = setUpSite((world) => ({
  executor: 'local',
  cutLink: () => displaceLink(world.home),
  remains: ({ worktree }) => existsSync(worktree),
}));

conformance(site);

test('executors are added, changed, kept across a restart and removed, and bad input is refused', async () => {
  const { world } = site;
  const executor = (...args) => world.cli(['executor', ...args, '--json']);
  await executor('add', 'Pods', '--kubernetes', 'base:1', '--memory', '4Gi', '--node-selector', 'pool=agents');
  await executor('set', 'pods', '--capacity', '3', '--unset', 'memory');
  await executor('set', 'sandbox', '--capacity', '2');
  await world.restart();
  expect((await executor('list')).json).toEqual([
    { name: 'local', kind: 'local', builtIn: true, address: 'This machine' },
    { name: 'sandbox', kind: 'sandbox', builtIn: true, address: expect.stringContaining('confined'), capacity: 2 },
    {
      name: 'pods',
      kind: 'kubernetes',
      builtIn: false,
      address: 'base:1',
      image: 'base:1',
      capacity: 3,
      nodeSelector: { pool: 'agents' },
    },
  ]);

  const waiting = await (await site.project()).add('Later', { executor: 'pods' });
  const refusals = [
    [['add', 'x'], 'Give one of'],
    [['add', 'x', '--ssh=-v'], 'must not start with -'],
    [['add', 'x', '--ssh', 'h', '--cpu', '2'], '--cpu does not go with --ssh'],
    [['add', 'x', '--ssh', 'h', '--pass-env', 'KEY=value'], 'without its value'],
    [['add', 'local', '--ssh', 'h'], 'already'],
    [['set', 'pods', '--node', 'n'], 'has no setting node'],
    [['add', 'x', '--kubernetes', 'i', '--secret', 'a,B'], 'secrets.1'],
    [['remove', 'sandbox'], 'built in'],
    [['remove', 'pods'], `${waiting.id} would run on pods`],
  ];
  for (const [args, words] of refusals) expect((await executor(...args)).json.error.message).toContain(words);

  const add = (body) => world.call('POST /executors', { body: { name: 'x', ...body } });
  await expect(add({ kind: 'sandbox' })).rejects.toThrow('kind must be one of ssh, container, kubernetes');
  await expect(add({ kind: 'ssh' })).rejects.toThrow('needs its host');
  await expect(add({ kind: 'ssh', host: 'h', sshConfig: 'config' })).rejects.toThrow('must be an absolute path');
  const change = (body) => world.call('PATCH /executors/:name', { params: { name: 'pods' }, body });
  await expect(change({ kind: 'local' })).rejects.toThrow('has no setting kind');
  await expect(change({ image: null })).rejects.toThrow('needs its image');

  expect((await executor('remove', 'pods', '--force')).code).toBe(0);
  expect(await world.task(waiting.id)).toMatchObject({ executor: 'local', status: 'backlog' });
});
