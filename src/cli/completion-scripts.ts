import type { Command } from 'commander';

interface Word {
  word: string;
  description: string;
}

/** One command, and what may follow it. */
interface Node {
  /** Such as `signalbox task merge`. */
  path: string;
  words: Word[];
  options: (Word & { takesValue: boolean; choices: string[] })[];
}

export function completionTree(command: Command, path = command.name()): Node[] {
  const help = command.createHelp();
  const children = command.commands;
  const choices = command.registeredArguments[0]?.argChoices ?? [];
  const node: Node = {
    path,
    words: [
      ...children.map((child) => ({ word: child.name(), description: help.subcommandDescription(child) })),
      ...choices.map((word) => ({ word, description: '' })),
    ],
    options: [...help.visibleOptions(command), ...help.visibleGlobalOptions(command)].flatMap(
      ({ long, description, required, argChoices = [] }) =>
        long ? [{ word: long, description, takesValue: required, choices: argChoices }] : [],
    ),
  };
  return [node, ...children.flatMap((child) => completionTree(child, `${path} ${child.name()}`))];
}

const quote = (text: string) => `'${text.replaceAll("'", `'\\''`)}'`;
const names = (words: Word[]) => quote(words.map(({ word }) => word).join(' '));
const paths = (tree: Node[], separator: string) => tree.map(({ path }) => quote(path)).join(separator);

/** Arms of a `case` on the command and the previous word, for options that take a value. */
function valueArms(tree: Node[], offer: (choices: string[]) => string): string {
  const patterns = new Map<string, string[]>();
  for (const { path, options } of tree) {
    for (const { word, choices } of options.filter(({ takesValue }) => takesValue)) {
      patterns.set(offer(choices), [...(patterns.get(offer(choices)) ?? []), quote(`${path} ${word}`)]);
    }
  }
  return [...patterns].map(([action, cases]) => `    ${cases.join('|')}) ${action}; return ;;`).join('\n');
}

function bash(tree: Node[]): string {
  const offer = (words: string) => `COMPREPLY=($(compgen -W ${words} -- "$current"))`;
  return `_signalbox() {
  local current=\${COMP_WORDS[COMP_CWORD]} at=signalbox word commands options
  for word in "\${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    case "$at $word" in ${paths(tree, '|')}) at="$at $word" ;; esac
  done
  case "$at \${COMP_WORDS[COMP_CWORD-1]}" in
${valueArms(tree, (choices) => offer(quote(choices.join(' '))))}
  esac
  case $at in
${tree.map(({ path, words, options }) => `    ${quote(path)}) commands=${names(words)} options=${names(options)} ;;`).join('\n')}
  esac
  if [[ $current == -* ]]; then ${offer('"$options"')}; else ${offer('"$commands"')}; fi
}
complete -o default -F _signalbox signalbox`;
}

function zsh(tree: Node[]): string {
  const described = (words: Word[]) => words.map(({ word, description }) => quote(`${word}:${description}`)).join(' ');
  return `#compdef signalbox
_signalbox() {
  local at=signalbox word
  local -a names flags
  for word in "\${(@)words[2,CURRENT-1]}"; do
    case "$at $word" in ${paths(tree, '|')}) at="$at $word" ;; esac
  done
  case "$at \${words[CURRENT-1]}" in
${valueArms(tree, (choices) => (choices.length > 0 ? `compadd -- ${choices.map(quote).join(' ')}` : '_files'))}
  esac
  case $at in
${tree.map(({ path, words, options }) => `    ${quote(path)}) names=(${described(words)}) flags=(${described(options)}) ;;`).join('\n')}
  esac
  if [[ $PREFIX == -* ]]; then _describe option flags; else _describe command names || _files; fi
}
if [[ $funcstack[1] == _signalbox ]]; then
  _signalbox "$@"
else
  (( $+functions[compdef] )) || { autoload -Uz compinit && compinit }
  compdef _signalbox signalbox
fi`;
}

function fish(tree: Node[]): string {
  const lines = tree.flatMap(({ path, words, options }) => {
    const complete = `complete -c signalbox -n ${quote(`__signalbox_at "${path}"`)}`;
    return [
      ...words.map(({ word, description }) => `${complete} -f -a ${quote(word)} -d ${quote(description)}`),
      ...options.map(({ word, description, takesValue, choices }) => {
        const value = choices.length > 0 ? ` -x -a ${quote(choices.join(' '))}` : ' -r';
        return `${complete} -l ${word.slice(2)}${takesValue ? value : ''} -d ${quote(description)}`;
      }),
    ];
  });
  return `function __signalbox_at
  set -l at signalbox
  for word in (commandline -opc)[2..-1]
    contains -- "$at $word" ${paths(tree, ' ')}; and set at "$at $word"
  end
  test "$at" = "$argv[1]"
end
${lines.join('\n')}`;
}

export const COMPLETION_SCRIPTS = { bash, zsh, fish };
