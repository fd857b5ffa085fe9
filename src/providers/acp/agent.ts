import type { Permissions } from '../../contracts/models.ts';
import type { Environment } from '../../contracts/values.ts';

/** What is added to an agent's command so that it keeps a permission mode. */
export interface Launch {
  args?: string[];
  env?: Environment;
  /** The agent's own mode that the session must be in. A loaded session may come back in another. */
  mode?: string;
}

/** All that differs between ACP agents. One that the user registers has only a name, a label and a command. */
export interface AcpAgent {
  name: string;
  label: string;
  command: readonly string[];
  keyVariable?: string;
  /** Where it is published. Only an agent that has one is asked for its version. */
  npmPackage?: string;
  loginCommand?: string;
  /** Followed by a session's id, opens it in a terminal. */
  resumeCommand?: string;
  /** Its `launch` takes away every tool that changes anything, whatever the user's settings allow. */
  enforcesReadOnly?: boolean;
  /** Its "allow always" would be saved in the user's settings, for every project. */
  savesApprovals?: boolean;
  /** Its token counts are those of a turn's last request. */
  countsLastRequestOnly?: boolean;
  /** The models that it lists after a turn never include helpers. */
  listsMainModelsOnly?: boolean;
  launch?(options: { permissions: Permissions; env: Environment; stateDir: string }): Launch;
}

export function installCommand({ npmPackage }: AcpAgent): string | undefined {
  return npmPackage && `npm install -g ${npmPackage}`;
}
