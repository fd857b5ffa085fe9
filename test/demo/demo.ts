import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { readServerFile } from '../../src/platform/home.ts';
import { CLI, eventually } from '../support/world.ts';

/** `signalbox demo` with its input left open, so that it waits for Enter. */
export async function startDemo({ env, root }) {
  const child = spawn(process.execPath, [CLI, 'demo', '--fast', '--no-open'], { env, cwd: root });
  const exited = once(child, 'close').then(([code]) => code);
  let output = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding('utf8').on('data', (text) => {
      output += text;
    });
  }
  const says = (pattern) =>
    eventually(
      () => output.match(pattern),
      () => `${pattern} in ${output}`,
    );
  const [, folder, link] = await says(/are in (\S+) until[\s\S]*The board: (\S+)\n/);
  return { child, exited, says, link, output: () => output, server: readServerFile(join(folder, 'data')) };
}
