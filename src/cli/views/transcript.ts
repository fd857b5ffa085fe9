import type { Event, EventOf } from '../../contracts/events.ts';
import { toolSubject } from '../../contracts/tools.ts';
import { type Output, stdout } from '../terminal/output.ts';
import { clean, indent, oneLine } from '../terminal/text.ts';
import { describeRequest, describeWarning } from './conversation.ts';
import { describeError } from './error.ts';

interface TranscriptOptions {
  /** Print prompts, thinking and tool output in full, as the log does. */
  whole?: boolean;
  /** Where everything but the agent's reply goes. */
  aside?: Output;
}

/** Prints a conversation's events as they come. */
export class Transcript {
  /** The warnings and errors printed, which a summary need not repeat. */
  readonly shown = new Set<string>();
  /** Paths under this folder are shown relative to it. */
  root: string | undefined;
  readonly #whole: boolean;
  readonly #aside: Output;
  #flowing: string | undefined;

  constructor({ whole = false, aside = stdout }: TranscriptOptions = {}) {
    this.#whole = whole;
    this.#aside = aside;
  }

  add(event: Event): void {
    const { dim } = this.#aside.colors;
    if (event.type === 'stream') {
      this.#flow('stream', stdout, clean(event.content));
    } else if (event.type === 'thinking') {
      if (this.#whole) this.#flow('thinking', this.#aside, clean(event.content), dim);
    } else if (event.type === 'output') {
      const text = event.content.replace(/\r(?!\n)/g, '\n');
      // Each of an agent's stray lines is an event of its own.
      if (event.source !== 'agent') this.#flow(event.source, this.#aside, clean(text), dim);
      else this.#line(dim(this.#whole ? clean(text).trimEnd() : oneLine(text, this.#aside.width)));
    } else {
      this.#line(this.#describe(event));
    }
  }

  #flow(kind: string, output: Output, text: string, style = (plain: string) => plain): void {
    if (this.#flowing !== kind) output.endLine();
    this.#flowing = kind;
    // Styled line by line, so that text which ends a line still ends with one.
    output.write(text.replace(/.+/g, (line) => style(line)));
  }

  #line(text: string | undefined): void {
    if (!text) return;
    stdout.endLine();
    this.#aside.line(text);
  }

  #describe(event: Event): string | undefined {
    const { colors, width } = this.#aside;
    const { bold, cyan, dim, green, red } = colors;
    switch (event.type) {
      case 'message':
        if (this.#whole) return bold(indent(clean(event.content).trimEnd(), '> '));
        return event.from === 'signalbox' ? dim(oneLine(`> ${event.content}`, width)) : undefined;
      case 'run_started':
        return dim(oneLine(`Run ${event.number}: ${event.provider ?? 'agent'} on ${event.executor}`));
      case 'model':
        return this.#whole ? dim(oneLine(`Model: ${event.decision.effective ?? 'not reported'}`)) : undefined;
      case 'run_ended':
        return this.#whole || event.status !== 'completed' ? dim(`Run ${event.status}`) : undefined;
      case 'tool_use': {
        const name = oneLine(event.tool.name, 60);
        const subject = oneLine(toolSubject(event.tool, this.root), Math.max(20, width - name.length - 6));
        return `${event.parentId ? '  ' : ''}${cyan('•')} ${bold(name)} ${subject}`.trimEnd();
      }
      case 'tool_result':
        return this.#describeResult(event);
      case 'warning':
        this.shown.add(event.message);
        return describeWarning(event.message, colors);
      case 'error':
        this.shown.add(event.error.message);
        return describeError(event.error, colors);
      case 'notice':
        return dim(clean(event.message));
      case 'request':
        return this.#whole ? describeRequest(event.request, this.root) : undefined;
      case 'request_settled':
        if (!this.#whole) return undefined;
        if (event.reply?.decision === 'answer') return dim(clean(`Answered: ${event.reply.answers.join('; ')}`));
        return dim(event.reply ? `Decided: ${event.reply.decision}` : 'The request was withdrawn');
      case 'check_started':
        return `${cyan('•')} ${bold(event.on === 'merge' ? 'Check of the merged tree' : 'Check')} ${oneLine(event.command, 200)}`;
      case 'check_ended':
        return (event.outcome === 'passed' ? green : red)(`Check ${event.outcome}`);
      default:
        return undefined;
    }
  }

  #describeResult({ content, isError, diff }: EventOf<'tool_result'>): string | undefined {
    const { dim, red } = this.#aside.colors;
    if (!this.#whole) return isError ? red(`  ${oneLine(content, this.#aside.width - 2) || 'failed'}`) : undefined;
    const text = clean([content, diff].filter(Boolean).join('\n')).trimEnd();
    return text && (isError ? red : dim)(indent(text));
  }
}
