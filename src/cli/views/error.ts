import type { ErrorInfo } from '../../contracts/errors.ts';
import type { Colors } from '../terminal/output.ts';
import { clean, indent, oneLine } from '../terminal/text.ts';

export function describeError(error: ErrorInfo, { red, dim, cyan }: Colors): string {
  const code = error.code === 'WRONG_USAGE' ? '' : dim(` (${oneLine(error.code)})`);
  const { files = [] } = error;
  return [
    `${red('Error:')} ${clean(error.message)}${code}`,
    ...(files.every((file) => error.message.includes(file)) ? [] : files).map((file) => `  - ${oneLine(file)}`),
    error.output && indent(clean(error.output).trimEnd(), dim('  | ')),
    error.resetsAt && `  The limit ends at ${new Date(error.resetsAt).toLocaleString()}.`,
    error.suggestion && indent(cyan(clean(error.suggestion))),
  ]
    .filter(Boolean)
    .join('\n');
}
