import type { Command } from 'commander';
import { openCommand } from './open.ts';
import { serveCommand } from './serve.ts';
import { shutdownCommand } from './shutdown.ts';

/** Every command, under its heading in the help. Completions are made from the same tree. */
export const commandGroups: Record<string, ((program: Command) => void)[]> = {
  'Work:': [openCommand],
  'Setup:': [serveCommand, shutdownCommand],
};
