import { z } from 'zod';
import { isRecord } from '../../platform/lines.ts';

/** Claude Code's tools have the shared names and inputs, except that it calls Task "Agent". */
export const sharedName = (name: string) => (name === 'Agent' ? 'Task' : name);

export function outputText(content: unknown): string {
  if (typeof content === 'string') return content;
  if (!Array.isArray(content)) return '';
  return content
    .filter(isRecord)
    .map((block) =>
      typeof block.text === 'string'
        ? block.text
        : `[${[block.tool_name, block.type].find((name) => typeof name === 'string') ?? 'content'}]`,
    )
    .join('\n');
}

const FileChange = z.object({
  filePath: z.string(),
  structuredPatch: z
    .array(
      z.object({
        oldStart: z.number(),
        oldLines: z.number(),
        newStart: z.number(),
        newLines: z.number(),
        lines: z.array(z.string()),
      }),
    )
    .min(1),
});

export function unifiedDiff(toolResult: unknown): string | undefined {
  const change = FileChange.safeParse(toolResult).data;
  if (!change) return undefined;
  const hunks = change.structuredPatch.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
    `@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`,
    ...lines,
  ]);
  return [`--- ${change.filePath}`, `+++ ${change.filePath}`, ...hunks, ''].join('\n');
}
