import type { AgentRequest } from '../../contracts/conversations.ts';
import type { Event } from '../../contracts/events.ts';
import { toErrorInfo } from '../../contracts/failure.ts';
import type { Context } from '../context.ts';
import { stderr } from '../terminal/output.ts';
import { spin, stopSpinning } from '../terminal/spinner.ts';
import { describeError } from '../views/error.ts';
import type { Transcript } from '../views/transcript.ts';
import { askForReply } from './requests.ts';

/** A conversation on the screen: its events, a spinner, and its requests asked in place. */
export class LiveView {
  readonly #context: Context;
  readonly #id: string;
  readonly #transcript: Transcript;
  /** Events that came while a question was on the screen. */
  readonly #held: Event[] = [];
  #asking: { id: string; controller: AbortController } | undefined;
  /** A request is asked once its event is here, so that what led to it is on the screen. */
  readonly #seen = new Set<string>();
  #request: AgentRequest | undefined;
  #lastAsked: string | undefined;
  #activity = '';

  constructor(context: Context, id: string, transcript: Transcript) {
    this.#context = context;
    this.#id = id;
    this.#transcript = transcript;
  }

  add(event: Event): void {
    this.#held.push(event);
    if (this.#asking) return;
    this.#show();
    this.#askIfDue();
  }

  /** For a request whose event came before this view began. */
  expect(request: AgentRequest | undefined): void {
    if (request) this.#seen.add(request.id);
  }

  update(activity: string, request: AgentRequest | undefined): void {
    this.#activity = activity;
    this.#request = request;
    // It was settled somewhere else.
    if (this.#asking && this.#asking.id !== request?.id) this.#stopAsking();
    if (!this.#asking) this.#show();
    this.#askIfDue();
  }

  close(): void {
    this.#request = undefined;
    this.#activity = '';
    this.#stopAsking();
    this.#show();
    stopSpinning();
  }

  #show(): void {
    for (const event of this.#held.splice(0)) {
      if (event.type === 'request') this.#seen.add(event.request.id);
      this.#transcript.add(event);
    }
    if (this.#activity) spin(this.#activity);
  }

  #stopAsking(): void {
    this.#asking?.controller.abort();
    this.#asking = undefined;
  }

  #askIfDue(): void {
    const request = this.#request;
    if (!this.#context.interactive || !request || request.id === this.#lastAsked || !this.#seen.has(request.id)) return;
    this.#lastAsked = request.id;
    void this.#ask(request);
  }

  async #ask(request: AgentRequest): Promise<void> {
    const controller = new AbortController();
    this.#asking = { id: request.id, controller };
    const reply = await askForReply(request, controller.signal, this.#transcript.root);
    if (controller.signal.aborted) return;
    this.#asking = undefined;
    // With no one left to answer, Ctrl-D means what Ctrl-C does.
    if (!reply) return void process.emit('SIGINT', 'SIGINT');
    this.#show();
    const options = { params: { id: this.#id }, body: { requestId: request.id, reply } };
    await this.#context
      .persist(() => this.#context.call('POST /conversations/:id/reply', options))
      .catch((error: unknown) => stderr.line(describeError(toErrorInfo(error), stderr.colors)));
  }
}
