import { randomUUID } from 'node:crypto';
import { isRecord } from '../../platform/lines.ts';
import type { ProviderMessage } from '../provider.ts';
import { type Fields, record, text } from './json.ts';
import { toTool } from './tool-inputs.ts';
import { toOutput } from './tool-outputs.ts';

const SUFFIX = 'ToolCall';

interface OpenCall {
  kind: string;
  args: Fields;
  announced: boolean;
}

/** Turns events that overlap, repeat or lack their other half into one use and one result for each call. */
export class ToolCalls {
  readonly #open = new Map<string, OpenCall>();
  readonly #done = new Set<string>();

  read(event: Fields): ProviderMessage[] {
    const wrapper = record(event.tool_call);
    const key = Object.keys(wrapper).find((name) => name.endsWith(SUFFIX) && name !== SUFFIX);
    const kind = key?.slice(0, -SUFFIX.length) ?? (wrapper.function ? 'function' : undefined);
    const body = record(wrapper[key ?? 'function']);
    const args = kind === 'function' ? body : body.args;
    const id = (text(event.call_id) || text(wrapper.toolCallId) || randomUUID()).replace(/\s/g, '_');
    if (this.#done.has(id)) return [];

    const call = this.#open.get(id) ?? { kind: 'tool', args: {}, announced: false };
    this.#open.set(id, call);
    if (kind) call.kind = kind;
    if (isRecord(args)) call.args = args;
    // A change to the todos may name only some of them. Its result has them all.
    const isTodos = call.kind === 'updateTodos';
    if (event.subtype !== 'completed') return isTodos || Object.keys(call.args).length === 0 ? [] : announce(id, call);

    this.#open.delete(id);
    this.#done.add(id);
    const result = body.result ?? wrapper.result;
    const outcome = record(Object.values(record(result)).find(isRecord));
    // Without arguments, the result often still names the command or the path.
    if (Object.keys(call.args).length === 0 || (isTodos && outcome.todos)) call.args = outcome;
    return [...announce(id, call), { type: 'tool_result', toolId: id, ...toOutput(call.kind, result) }];
  }

  /** Settles the calls that the turn ended without. */
  end(): ProviderMessage[] {
    const calls = [...this.#open];
    this.#open.clear();
    return calls.flatMap(([id, call]): ProviderMessage[] => [
      ...announce(id, call),
      { type: 'tool_result', toolId: id, content: 'The run ended before this call did.', isError: true },
    ]);
  }
}

function announce(id: string, call: OpenCall): ProviderMessage[] {
  if (call.announced) return [];
  call.announced = true;
  return [{ type: 'tool_use', tool: { id, ...toTool(call.kind, call.args) } }];
}
