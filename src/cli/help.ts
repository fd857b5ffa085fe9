import { type Failure, wrongUsage } from '../contracts/failure.ts';

/** For `.addHelpText('after', ...)`. */
export function examples(...lines: string[]): string {
  return `\nExamples:\n${lines.map((line) => `  $ ${line}`).join('\n')}`;
}

export function usageError(message: string, suggestion?: string): Failure {
  return wrongUsage('WRONG_USAGE', message, suggestion);
}
