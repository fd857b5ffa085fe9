import type { Todo, ToolInputs } from '../../contracts/tools.ts';
import { parseObject } from '../../platform/lines.ts';
import { count, type Fields, list, record, text } from './json.ts';

interface Tool {
  name: string;
  input: unknown;
}

const tool = <Name extends keyof ToolInputs>(name: Name, input: ToolInputs[Name]): Tool => ({ name, input });
const optional = (value: unknown) => text(value) || undefined;

/** A Cursor tool under the name and input that it has whoever ran it. */
export function toTool(kind: string, args: Fields): Tool {
  const file_path = text(args.path);
  switch (kind) {
    case 'shell':
      return tool('Bash', { command: text(args.command), description: optional(args.description) });
    case 'read':
      return tool('Read', { file_path, offset: count(args.offset), limit: count(args.limit) });
    case 'write':
      return tool('Write', { file_path, content: text(args.fileText ?? args.contents) });
    case 'edit': {
      const { oldText, newText = args.streamContent } = record(args.strReplace);
      return tool('Edit', { file_path, old_string: optional(oldText), new_string: optional(newText) });
    }
    case 'delete':
      return tool('Delete', { file_path });
    case 'grep':
      return tool('Grep', { pattern: text(args.pattern), path: optional(args.path) });
    case 'glob':
      return tool('Glob', { pattern: text(args.globPattern ?? args.pattern), path: optional(args.targetDirectory) });
    case 'ls':
      return tool('LS', { path: file_path });
    case 'updateTodos':
      return tool('TodoWrite', { todos: toTodos(args.todos) });
    case 'webSearch':
      return tool('WebSearch', { query: text(args.searchTerm) });
    case 'webFetch':
      return tool('WebFetch', { url: text(args.url) });
    case 'task':
      return tool('Task', { prompt: text(args.prompt), description: optional(args.description) });
    case 'mcp': {
      const server = text(args.serverIdentifier) || text(args.providerIdentifier) || 'unknown';
      return { name: `mcp__${server}__${text(args.toolName) || text(args.name)}`, input: record(args.args) };
    }
    case 'function': {
      const input = typeof args.arguments === 'string' ? parseObject(args.arguments) : record(args.arguments);
      return { name: text(args.name) || 'Function', input: input ?? { arguments: args.arguments } };
    }
    default:
      return { name: kind.charAt(0).toUpperCase() + kind.slice(1), input: args };
  }
}

const TODO_STATUSES = ['in_progress', 'completed', 'cancelled'] as const;

export function toTodos(todos: unknown): Todo[] {
  return list(todos)
    .map(record)
    .map(({ content, status }) => ({
      content: text(content),
      status: TODO_STATUSES.find((known) => text(status).toLowerCase().endsWith(known)) ?? 'pending',
    }));
}
