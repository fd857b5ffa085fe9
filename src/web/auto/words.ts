/** A reason ends with the command that settles it. Beside a button, or on a card, that is only noise. */
export function withoutCommand(reason: string): string {
  return reason
    .replace(/:? `signalbox [^`]*`\.$/, '.')
    .replace(/(, then run|, or after| Go on with| To go on without)\.$/, (_, words: string) =>
      words.startsWith(',') ? '.' : '',
    );
}
