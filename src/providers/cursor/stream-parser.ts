import type { Usage } from '../../contracts/conversations.ts';
import { isRecord, parseObject } from '../../platform/lines.ts';
import type { ProviderMessage } from '../provider.ts';
import { count, type Fields, list, record, text } from './json.ts';
import { ReplyText } from './reply-text.ts';
import { ToolCalls } from './tool-calls.ts';

const TOKEN_FIELDS = ['inputTokens', 'outputTokens', 'cacheReadTokens', 'cacheWriteTokens', 'reasoningTokens'] as const;
/** It becomes an argument and a folder name. */
const SESSION_ID = /^\w[\w.-]{0,199}$/;

/** Turns the lines of `--output-format stream-json` into messages. One parser reads one process. */
export class StreamParser {
  /** Set by `result`, which ends the turn. `content` is the final words. */
  result: { isError: boolean; content: string } | undefined;
  /** What error events said. */
  errorText = '';
  /** Whether the model has answered, thought or called a tool. */
  hasWorked = false;

  readonly #reply = new ReplyText();
  readonly #tools = new ToolCalls();
  #messages: ProviderMessage[] = [];
  #replyLength = 0;
  /** Where the text that followed the last tool call starts. */
  #finalWordsAt = 0;
  #afterTool = false;

  /** Neighbouring pieces of text come back joined. */
  push(lines: readonly string[]): ProviderMessage[] {
    for (const line of lines) {
      if (this.result) break;
      // Failing to parse is slow, and a flood of plain text is possible.
      const event = line.charCodeAt(0) === 123 || line.trimStart().startsWith('{') ? parseObject(line) : undefined;
      if (!event || !this.#read(event)) this.#addOutput(line);
    }
    return this.#take();
  }

  end(): ProviderMessage[] {
    this.#addReply(this.#reply.release());
    return [...this.#take(), ...this.#tools.end()];
  }

  /** False if the event is of no known type. */
  #read(event: Fields): boolean {
    if (event.type === 'assistant') {
      const content = assistantText(event.message);
      const isDelta = event.timestamp_ms !== undefined && !event.model_call_id;
      if (content !== '') this.#addReply(isDelta ? this.#reply.delta(content) : this.#reply.repeat(content));
      return true;
    }
    if (event.type === 'retry' || event.type === 'interaction_query') {
      this.#reply.endSegment();
      return true;
    }
    this.#addReply(this.#reply.release());
    switch (event.type) {
      case 'thinking':
        this.#addText('thinking', text(event.text));
        return true;
      case 'tool_call':
        this.hasWorked = true;
        this.#afterTool = true;
        this.#messages.push(...this.#tools.read(event));
        return true;
      case 'system':
        if (event.subtype === 'init') this.#readInit(event);
        return true;
      case 'connection':
        if (event.subtype === 'reconnecting') {
          const message = `Cursor lost its connection and is reconnecting (attempt ${count(event.attempt) ?? 1}).`;
          this.#messages.push({ type: 'notice', kind: 'retry', message });
        }
        return true;
      case 'error':
        this.errorText = errorTextOf(event);
        return false;
      case 'result':
        this.#readResult(event);
        return true;
      default:
        return event.type === 'user';
    }
  }

  #readInit(event: Fields): void {
    const [id, model] = [text(event.session_id), text(event.model)];
    if (SESSION_ID.test(id)) this.#messages.push({ type: 'session', handle: { id } });
    if (model) this.#messages.push({ type: 'reported_model', model, role: 'main' });
  }

  #readResult(event: Fields): void {
    const isError = event.is_error === true || text(event.subtype).startsWith('error');
    const whole = isError ? '' : text(event.result);
    if (isError) this.errorText = errorTextOf(event) || this.errorText;
    if (this.#replyLength === 0) this.#addReply(whole);
    this.result = { isError, content: whole.length === this.#replyLength ? whole.slice(this.#finalWordsAt) : whole };
    const reported = record(event.usage);
    const usage: Usage = {};
    for (const field of TOKEN_FIELDS) if (typeof reported[field] === 'number') usage[field] = reported[field];
    if (Object.keys(usage).length > 0) this.#messages.push({ type: 'usage', usage });
  }

  #addReply(content: string): void {
    if (content === '') return;
    if (this.#afterTool && content.trim() !== '') {
      this.#finalWordsAt = this.#replyLength;
      this.#afterTool = false;
    }
    this.#replyLength += content.length;
    this.#addText('stream', content);
  }

  #addText(type: 'stream' | 'thinking', content: string): void {
    if (content === '') return;
    this.hasWorked = true;
    const last = this.#messages.at(-1);
    if (last?.type === type) last.content += content;
    else this.#messages.push({ type, content });
  }

  #addOutput(line: string): void {
    const last = this.#messages.at(-1);
    if (last?.type === 'output') last.content += `${line}\n`;
    else this.#messages.push({ type: 'output', source: 'agent', content: `${line}\n` });
  }

  #take(): ProviderMessage[] {
    const messages = this.#messages;
    this.#messages = [];
    return messages;
  }
}

function assistantText(message: unknown): string {
  if (!isRecord(message)) return '';
  let content = text(message.content);
  for (const block of list(message.content))
    if (isRecord(block) && block.type !== 'thinking') content += text(block.text);
  return content;
}

function errorTextOf({ error, message, result }: Fields): string {
  return [error, record(error).message, message, result].map(text).find(Boolean)?.slice(0, 16_384) ?? '';
}
