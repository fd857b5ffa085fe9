import { createPatch } from 'diff';
import {
  Circle,
  CircleCheck,
  CircleDot,
  CircleSlash,
  FilePen,
  FilePlus,
  FileText,
  FileX,
  Folder,
  GitFork,
  Globe,
  ListChecks,
  type LucideIcon,
  MessageCircleQuestion,
  Search,
  SquareTerminal,
  Wrench,
} from 'lucide-react';
import { type ReactNode, useMemo } from 'react';
import type { ToolCall } from '../../../contracts/conversations.ts';
import { CodeBlock } from '../../ui/code.tsx';
import { PatchView } from '../../ui/patch-view.tsx';

/** An agent may send any input at all, so each field is checked as it is read. */
type Input = Record<string, unknown>;

const fieldsOf = (value: unknown): Input => (typeof value === 'object' && value !== null ? (value as Input) : {});
const text = (value: unknown) => (typeof value === 'string' ? value : '');
const asLines = (value: string) => (value === '' || value.endsWith('\n') ? value : `${value}\n`);

function Change({ before, after }: { before: string; after: string }) {
  const patch = useMemo(
    // The lines are numbered within the snippet, not the file, so their numbers are left out.
    () => createPatch('', asLines(before), asLines(after), '', '', { timeout: 80 })?.replace(/^@@.*/gm, '@@'),
    [before, after],
  );
  if (!patch?.includes('\n@@')) return after && <CodeBlock text={after} />;
  return <PatchView patch={patch.slice(patch.indexOf('\n@@') + 1)} className="max-h-96" />;
}

const MARKS = [
  { status: 'in_progress', icon: CircleDot, label: 'In progress', className: 'text-accent' },
  { status: 'completed', icon: CircleCheck, label: 'Done', className: 'text-success' },
  { status: 'cancelled', icon: CircleSlash, label: 'Cancelled', className: 'text-muted' },
];
const PENDING = { icon: Circle, label: 'To do', className: 'text-muted' };

function Todos({ todos }: { todos: unknown }) {
  const items = (Array.isArray(todos) ? todos : []).map((todo, position) => ({ position, todo: fieldsOf(todo) }));
  return (
    <ul className="flex flex-col gap-1 rounded-lg border px-3 py-2">
      {items.map(({ position, todo }) => {
        const { icon: Icon, label, className } = MARKS.find(({ status }) => status === todo.status) ?? PENDING;
        return (
          <li key={position} className="flex gap-2 wrap-anywhere">
            <Icon role="img" aria-label={label} className={`mt-[3px] ${className}`} />
            <span className={todo.status === 'completed' ? 'text-muted' : undefined}>{text(todo.content)}</span>
          </li>
        );
      })}
    </ul>
  );
}

interface ToolForm {
  label: string;
  icon: LucideIcon;
  /** Shows the input. Without it, the input is shown as JSON. */
  input?: (input: Input) => ReactNode;
  /** A result that is no error only repeats the input, and is left out. */
  quiet?: boolean;
  openAtFirst?: boolean;
}

const FORMS = new Map<string, ToolForm>([
  ['Bash', { label: 'Run', icon: SquareTerminal, input: ({ command }) => <CodeBlock text={text(command)} /> }],
  ['Read', { label: 'Read', icon: FileText, input: () => null }],
  [
    'Write',
    { label: 'Write', icon: FilePlus, quiet: true, input: ({ content }) => <Change before="" after={text(content)} /> },
  ],
  [
    'Edit',
    {
      label: 'Edit',
      icon: FilePen,
      quiet: true,
      input: (input) => <Change before={text(input.old_string)} after={text(input.new_string)} />,
    },
  ],
  ['Delete', { label: 'Delete', icon: FileX }],
  ['Grep', { label: 'Search', icon: Search }],
  ['Glob', { label: 'Find files', icon: Search }],
  ['LS', { label: 'List', icon: Folder, input: () => null }],
  [
    'TodoWrite',
    {
      label: 'To-dos',
      icon: ListChecks,
      quiet: true,
      openAtFirst: true,
      input: ({ todos }) => <Todos todos={todos} />,
    },
  ],
  ['AskUserQuestion', { label: 'Ask you', icon: MessageCircleQuestion }],
  ['WebSearch', { label: 'Search the web', icon: Globe }],
  ['WebFetch', { label: 'Fetch', icon: Globe }],
  ['Task', { label: 'Subagent', icon: GitFork, input: ({ prompt }) => <CodeBlock text={text(prompt)} /> }],
]);

export function toolForm({ name }: ToolCall): ToolForm {
  return FORMS.get(name) ?? { label: name.replace(/^mcp__(.+?)__/, '$1: '), icon: Wrench };
}

export function ToolInput({ tool }: { tool: ToolCall }) {
  const { input } = toolForm(tool);
  return input ? input(fieldsOf(tool.input)) : <CodeBlock text={JSON.stringify(tool.input ?? {}, null, 2)} />;
}
