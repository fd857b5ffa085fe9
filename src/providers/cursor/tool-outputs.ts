import { count, type Fields, list, record, text } from './json.ts';
import { toTodos } from './tool-inputs.ts';

interface ToolOutput {
  content: string;
  isError: boolean;
  diff?: string;
}

const FAILURES = new Map([
  ['error', 'Error'],
  ['failure', 'Failed'],
  ['rejected', 'Rejected'],
  ['permissionDenied', 'Permission denied'],
  ['writePermissionDenied', 'Permission denied'],
  ['readPermissionDenied', 'Permission denied'],
  ['timeout', 'Timed out'],
  ['spawnError', 'Could not start'],
  ['fileNotFound', 'File not found'],
]);
const MAX_TREE_DEPTH = 50;

/** A result holds one variant: `success`, or one of many ways to fail. */
export function toOutput(kind: string, result: unknown): ToolOutput {
  if (typeof result === 'string') return { content: result, isError: false };
  const variants = record(result);
  if (kind === 'shell' && (variants.success || variants.failure)) {
    return shellOutput(record(variants.success ?? variants.failure), !variants.success);
  }
  if (variants.success) {
    const success = record(variants.success);
    const diff = text(success.diffString);
    // Old builds give a diff with no hunks, which no viewer can read.
    const isUnified = /^@@ /m.test(diff);
    const content = [successText(kind, success) ?? asJson(variants.success), isUnified ? '' : diff];
    return { content: lines(content), isError: success.isError === true, ...(isUnified && { diff }) };
  }
  for (const [variant, label] of FAILURES) {
    if (!(variant in variants)) continue;
    const details = record(variants[variant]);
    const reason = [
      variants[variant],
      details.errorMessage,
      details.error,
      details.message,
      details.reason,
      details.path,
    ]
      .map(text)
      .find(Boolean);
    return { content: reason ? `${label}: ${reason}` : label, isError: true };
  }
  const isError = Object.keys(variants).some((variant) => /error|denied|invalid|notFound|notFile|busy/i.test(variant));
  return { content: asJson(variants), isError };
}

function shellOutput(fields: Fields, failed: boolean): ToolOutput {
  const exitCode = count(fields.exitCode);
  const output = text(fields.interleavedOutput) || lines([text(fields.stdout), text(fields.stderr)]);
  return { content: lines([exitCode ? `Exit code ${exitCode}` : '', output]), isError: failed || Boolean(exitCode) };
}

function successText(kind: string, success: Fields): string | undefined {
  switch (kind) {
    case 'read':
      return success.contentBlobId && !success.content
        ? `Read ${count(success.totalLines) ?? 'its'} lines. Cursor did not include them.`
        : text(success.content);
    case 'edit':
    case 'write':
      return text(success.message) || text(success.resultForModel) || `Wrote ${text(success.path) || 'the file'}`;
    case 'delete':
      return `Deleted ${text(success.deletedFile) || text(success.path) || 'the file'}`;
    case 'glob':
      return lines(list(success.files).map(text));
    case 'grep':
      return lines(Object.values(record(success.workspaceResults)).map(record).flatMap(grepLines));
    case 'ls':
      return lines(treeLines(record(success.directoryTreeRoot), 0));
    case 'updateTodos':
      return lines(toTodos(success.todos).map(({ content, status }) => `[${status}] ${content}`));
    case 'mcp':
      return lines(list(success.content).map(mcpText));
    case 'webFetch':
      return text(success.markdown) || undefined;
    case 'semSearch':
      return text(success.results) || undefined;
    case 'webSearch':
      return lines(records(success.references).flatMap(({ title, url, chunk }) => [title, url, chunk].map(text)));
    case 'task':
      return (
        lines(records(success.conversationSteps).map((step) => text(record(step.assistantMessage).text))) || undefined
      );
    default:
      return undefined;
  }
}

function grepLines(workspace: Fields): string[] {
  return [
    ...records(record(workspace.content).matches).flatMap(({ file, matches }) =>
      records(matches).map((match) => `${text(file)}:${count(match.lineNumber) ?? ''}:${text(match.content)}`),
    ),
    ...list(record(workspace.files).files).map(text),
    ...records(record(workspace.count).counts).map((entry) => `${text(entry.file)}:${count(entry.count) ?? ''}`),
  ];
}

function treeLines(folder: Fields, depth: number): string[] {
  if (depth > MAX_TREE_DEPTH) return [];
  const path = text(folder.absPath);
  return [
    ...(depth > 0 ? [`${path}/`] : []),
    ...records(folder.childrenDirs).flatMap((child) => treeLines(child, depth + 1)),
    ...records(folder.childrenFiles).map(({ name }) => `${path}/${text(name)}`),
  ];
}

function mcpText(item: unknown): string {
  const block = record(item);
  return text(record(block.text).text) || text(block.text) || (block.image ? '(an image)' : asJson(block));
}

const records = (value: unknown) => list(value).map(record);
const lines = (parts: string[]) => parts.filter(Boolean).join('\n');

function asJson(value: unknown): string {
  const json = typeof value === 'string' ? value : JSON.stringify(value);
  return json === '{}' ? '' : json;
}
