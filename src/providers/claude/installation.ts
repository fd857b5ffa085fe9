import { parse } from 'node:path';
import { messageOf } from '../../contracts/failure.ts';
import type { InstallationStatus } from '../../contracts/providers.ts';
import { parseObject } from '../../platform/lines.ts';
import { runCommand } from '../../platform/run-command.ts';
import type { ProviderContext } from '../provider.ts';
import { INSTALL_COMMAND, locateProgram, missingProgram, type Program } from './program.ts';

const PROBE_MS = 20_000;

/** A folder that exists everywhere and holds no project's settings. */
export const neutralFolder = (program: Program) => parse(program.path).root || '/';

function probe(context: ProviderContext, program: Program, args: string[]) {
  const options = { cwd: neutralFolder(program), env: program.env, timeoutMs: PROBE_MS };
  return runCommand(program.path, args, { ...options, tree: context.newProcessTree() });
}

export async function detectInstallation(context: ProviderContext): Promise<InstallationStatus> {
  const { program, searched } = locateProgram(context);
  if (!program) {
    const problem = context.path ? missingProgram(context, searched).message : 'Claude Code was not found.';
    return { installed: false, searched, auth: 'unknown', problem, fix: context.path ? undefined : INSTALL_COMMAND };
  }
  const { path } = program;
  try {
    const [{ stdout }, auth] = await Promise.all([probe(context, program, ['--version']), readAuth(context, program)]);
    return { installed: true, path, version: /\d+\.\d+\.\S+/.exec(stdout)?.[0], ...auth };
  } catch (error) {
    const problem = `${path} could not be started: ${messageOf(error)}`;
    return { installed: false, path, auth: 'unknown', problem, fix: INSTALL_COMMAND };
  }
}

/** Says whether there are credentials. Only a request shows whether they are accepted. */
export async function readAuth(
  context: ProviderContext,
  program: Program,
): Promise<Omit<InstallationStatus, 'installed'>> {
  const { stdout, timedOut } = await probe(context, program, ['auth', 'status', '--json']);
  const status = parseObject(stdout.slice(stdout.indexOf('{'), stdout.lastIndexOf('}') + 1));
  if (typeof status?.loggedIn !== 'boolean') {
    const why = timedOut ? 'did not answer in time' : 'gave an answer that could not be read';
    return { auth: 'unknown', problem: `Could not verify the sign-in: \`claude auth status\` ${why}.` };
  }
  if (!status.loggedIn) {
    return { auth: 'signed-out', problem: 'Claude is not signed in.', fix: `${program.command} auth login` };
  }
  if (typeof status.apiProvider === 'string' && status.apiProvider !== 'firstParty') {
    return { auth: 'signed-in', account: status.apiProvider };
  }
  const byKey = status.apiKeySource || program.env.ANTHROPIC_AUTH_TOKEN;
  const account = typeof status.email === 'string' ? status.email : undefined;
  return { auth: 'signed-in', authMethod: byKey ? 'api-key' : 'login', account };
}
