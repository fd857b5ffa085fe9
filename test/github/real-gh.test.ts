import { execFile } from 'node:child_process';
import { rmSync } from 'node:fs';
import { afterAll, expect, test } from 'vitest';
import surface from '../support/gh/surface.json' with { type: 'json' };
import { systemProgram } from '../support/programs.ts';
import { scratchFolder } from '../support/scratch.ts';

const gh = systemProgram('gh');
const home = scratchFolder();
afterAll(() => rmSync(home, { recursive: true, force: true }));

/** Help and the list of fields are both printed before gh would ask any host. It has no token and no repository. */
const printed = (...args) =>
  new Promise((resolve) => {
    const env = { HOME: home, GH_NO_UPDATE_NOTIFIER: '1', GH_TELEMETRY: '0', DO_NOT_TRACK: '1' };
    execFile(gh, args, { cwd: home, env }, (_, stdout, stderr) => resolve(stdout + stderr));
  });

test.skipIf(!gh).each(Object.entries(surface))(
  'the real `gh %s` has every flag and field that the stand-in takes',
  async (command, { flags, switches = [], fields = [] }) => {
    const help = await printed(...command.split(' '), '--help');
    for (const flag of flags) expect(help).toMatch(new RegExp(`^ +(-., )?--${flag} \\S`, 'm'));
    for (const name of switches) expect(help).toMatch(new RegExp(`^ +(-., )?--${name}  `, 'm'));
    const listed = fields.length > 0 ? (await printed(...command.split(' '), '--json')).split(/\s+/) : [];
    expect(fields.filter((field) => !listed.includes(field))).toEqual([]);
  },
);
