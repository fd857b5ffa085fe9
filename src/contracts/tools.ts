import type { ToolCall } from './conversations.ts';

export interface Todo {
  content: string;
  status: 'pending' | 'in_progress' | 'completed' | 'cancelled';
}

/** The names and inputs that tools have whoever ran them. MCP tools are `mcp__SERVER__TOOL`; others keep their own. */
export interface ToolInputs {
  Bash: { command: string; description?: string };
  Read: { file_path: string; offset?: number; limit?: number };
  Write: { file_path: string; content?: string };
  Edit: { file_path: string; old_string?: string; new_string?: string };
  Delete: { file_path: string };
  Grep: { pattern: string; path?: string };
  Glob: { pattern: string; path?: string };
  LS: { path: string };
  TodoWrite: { todos: Todo[] };
  WebSearch: { query: string };
  WebFetch: { url: string };
  Task: { prompt: string; description?: string };
}

const SUBJECT_FIELDS = ['command', 'file_path', 'pattern', 'query', 'url', 'description', 'path', 'prompt'];

/** What a call acts on, in one line. Paths under `root` are shown relative to it. */
export function toolSubject({ input }: Pick<ToolCall, 'input'>, root?: string): string {
  if (typeof input !== 'object' || input === null) return '';
  const fields = input as Record<string, unknown>;
  if (Array.isArray(fields.todos)) {
    return `${fields.todos.filter((todo) => todo?.status === 'completed').length} of ${fields.todos.length} done`;
  }
  const subject = SUBJECT_FIELDS.map((name) => fields[name]).find((value) => typeof value === 'string' && value);
  if (typeof subject !== 'string') return '';
  const line = subject.slice(0, 1000).replace(/\s+/g, ' ').trim();
  return (root ? line.replaceAll(`${root}/`, '') : line).slice(0, 200);
}
