import type { Chat, ChatChange } from '../../../contracts/chats.ts';
import { toErrorInfo } from '../../../contracts/failure.ts';
import type { Context } from '../../context.ts';
import { catchInterrupt, EXIT } from '../../exit.ts';
import { usageError } from '../../help.ts';
import { ask } from '../../terminal/ask.ts';
import { stderr, stdout } from '../../terminal/output.ts';
import { columns, oneLine } from '../../terminal/text.ts';
import { describeCost, describeModel } from '../../views/conversation.ts';
import { describeError } from '../../views/error.ts';
import { taskLine } from '../../views/task.ts';
import { takeTurn } from './turn.ts';

const HELP = [
  ['/model MODEL', 'change the model, or the provider, from the next message'],
  ['/profile NAME', 'use a profile'],
  ['/thinking LEVEL', 'off, low, medium, high, xhigh or max'],
  ['/permissions MODE', 'read-only, ask or full; edits go straight into your checkout'],
  ['/task [PROMPT]', 'make a backlog task that is handed this chat'],
  ['/retry', 'run the last message again'],
  ['/reset', 'go on with a fresh context'],
  ['/exit', 'leave; so does Ctrl-D. Ctrl-C stops a reply'],
];

/** A chat at the terminal. `open` gives the chat, and makes it when it is first needed. */
export class ChatSession {
  readonly #context: Context;
  readonly #root: string;
  readonly #open: () => Promise<Chat>;
  #chat: Chat | undefined;

  constructor(context: Context, root: string, open: () => Promise<Chat>, resumed?: Chat) {
    this.#context = context;
    this.#root = root;
    this.#open = open;
    this.#chat = resumed;
  }

  async run(): Promise<void> {
    const { bold, cyan, dim } = stdout.colors;
    stdout.line(dim(`Chat in ${oneLine(this.#root)}. /help lists the commands; Ctrl-D leaves.`));
    if (this.#chat && this.#chat.status !== 'idle') await this.#turn(this.#open);
    const history: string[] = [];
    for (;;) {
      const signal = catchInterrupt();
      stdout.line();
      const line = (await ask(bold(cyan('> ')), { signal, history }))?.trim();
      if (signal.aborted) process.exitCode = EXIT.interrupted;
      if (signal.aborted || line === undefined || line === '/exit' || line === '/quit') break;
      if (line) await this.#act(line).catch((error) => stderr.line(describeError(toErrorInfo(error), stderr.colors)));
    }
    if (this.#chat) stdout.line(dim(`Go on later with \`signalbox chat --resume ${this.#chat.id}\`.`));
  }

  async #params(): Promise<{ id: string }> {
    this.#chat ??= await this.#open();
    return { id: this.#chat.id };
  }

  async #act(line: string): Promise<void> {
    const { call, env } = this.#context;
    const [, command, argument] = /^\/([a-z]+)(?:\s+(.*))?$/s.exec(line) ?? [];
    if (command === 'help') return stdout.line(columns(HELP));
    if (command && !HELP.some(([usage]) => usage?.split(' ')[0] === `/${command}`)) {
      throw usageError(`There is no command /${command}.`, '/help lists them.');
    }
    const params = await this.#params();
    switch (command) {
      case undefined:
        return this.#turn(() => call('POST /chats/:id/send', { params, body: { message: line, env } }));
      case 'retry':
        return this.#turn(() => call('POST /chats/:id/retry', { params, body: { env } }));
      case 'task':
        return stdout.line(taskLine(await call('POST /chats/:id/task', { params, body: { prompt: argument, env } })));
      case 'reset':
        await call('POST /chats/:id/reset', { params });
        return this.#context.note('The next message starts a fresh context.');
      default: {
        if (!argument) throw usageError(`/${command} needs a value.`, '/help lists the commands.');
        const body: ChatChange = { [command]: argument };
        await call('PATCH /chats/:id', { params, body });
        return this.#context.note(oneLine(`From the next message, ${command}: ${argument}`));
      }
    }
  }

  async #turn(begin: () => Promise<Chat>): Promise<void> {
    const { chat, interrupted } = await takeTurn(this.#context, this.#root, begin);
    const run = chat.runs.at(-1);
    if (interrupted) this.#context.note('Stopped.');
    else if (run?.status === 'completed') this.#context.note(`${describeModel(run)}; cost ${describeCost(run.usage)}`);
  }
}
