import { join } from 'node:path';
import type { Environment } from '../contracts/values.ts';
import type { StateFolder } from '../contracts/worker-transfer.ts';

/** What agents write under the home folder, each with the variable that moves it. */
const STATE: [path: string, variable?: string, within?: string][] = [
  ['.claude', 'CLAUDE_CONFIG_DIR'],
  ['.claude.json', 'CLAUDE_CONFIG_DIR', '.claude.json'],
  ['.cursor', 'CURSOR_CONFIG_DIR'],
  ['.config/cursor', 'XDG_CONFIG_HOME', 'cursor'],
  ['.codex', 'CODEX_HOME'],
  ['.gemini'],
  ['.qwen'],
  ['.copilot'],
  ['.config/goose', 'XDG_CONFIG_HOME', 'goose'],
  ['.local/share/goose', 'XDG_DATA_HOME', 'goose'],
  ['.config/opencode', 'XDG_CONFIG_HOME', 'opencode'],
  ['.local/share/opencode', 'XDG_DATA_HOME', 'opencode'],
];

export const STATE_VARIABLES = STATE.flatMap(([, variable]) => variable ?? []);

export function agentStateFolders(env: Environment): StateFolder[] {
  return STATE.map(([path, variable, within = '']) => {
    const moved = variable && env[variable];
    return { path, from: moved ? join(moved, within) : undefined };
  });
}
