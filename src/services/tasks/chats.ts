import { errors } from '../../contracts/catalog/errors.ts';
import type { Chat, ChatChange, NewChat } from '../../contracts/chats.ts';
import type { NewMessage } from '../../contracts/conversations.ts';
import type { NewTask } from '../../contracts/tasks.ts';
import { oneLine, titleFrom } from '../../contracts/titles.ts';
import { history } from '../../conversations/history.ts';
import { chatView } from '../../conversations/views.ts';
import type { ChatRecord } from '../../store/records.ts';
import type { AgentResolver } from '../catalogs/agent-resolver.ts';
import { LOCAL } from '../catalogs/executors.ts';
import type { ConversationCommands } from '../commands/conversation-commands.ts';
import type { Conversations } from '../conversations/conversations.ts';
import type { Projects } from '../projects/projects.ts';
import { Service } from '../service.ts';
import type { Tasks } from './tasks.ts';

/** Conversations without a card. They run in the project's own folder. */
export class Chats extends Service<{
  conversations: Conversations;
  projects: Projects;
  resolver: AgentResolver;
  commands: ConversationCommands;
  tasks: Tasks;
}> {
  list(projectId?: string, needsYou = false): Chat[] {
    return this.store.conversations.chats(projectId, needsYou).map((record) => chatView(this.store, record, 'list'));
  }

  find(typed: string): ChatRecord {
    const chat = this.deps.conversations.find(typed, 'chat');
    if (chat.deletedAt) throw errors.chatDeleted(typed);
    return chat;
  }

  view(id: string): Chat {
    return chatView(this.store, this.find(id));
  }

  add({ projectId, title, ...request }: NewChat): string {
    const { conversations, projects, resolver } = this.deps;
    const choice = resolver.choose({}, request);
    const blank = conversations.blank(projects.get(projectId).id);
    const named = { title: title ? oneLine(title) : 'New chat', untitled: !title };
    conversations.add({
      ...blank,
      ...named,
      kind: 'chat',
      executor: LOCAL,
      choice,
      provider: resolver.providerOf(choice),
    });
    return blank.id;
  }

  change(id: string, { title, ...request }: ChatChange): void {
    this.store.transaction(() => {
      this.deps.commands.choose(id, request, 'edit');
      if (title) this.deps.conversations.update(id, { title: oneLine(title), untitled: false });
    });
  }

  async send(id: string, message: NewMessage): Promise<void> {
    await this.deps.commands.send(id, message);
    if (this.find(id).untitled)
      this.deps.conversations.update(id, { title: titleFrom(message.message), untitled: false });
  }

  /** The task gets the chat's model and history, and a task's usual permissions. */
  async makeTask(id: string, request: Partial<Omit<NewTask, 'projectId'>>): Promise<string> {
    const chat = this.find(id);
    const said = history(this.store, chat, chat.fresh ? undefined : chat.tipRunId);
    const openRunId = chat.jobId && chat.tipRunId;
    if (!said && !openRunId && !request.prompt) throw errors.chatEmpty();
    const unchosen = chat.choice.model || chat.choice.profile ? {} : chat.defaultChoice;
    const { permissions: _, maxTurns: __, ...choice } = { ...unchosen, ...chat.choice };
    const task = {
      ...(request.model || request.profile ? {} : choice),
      ...request,
      projectId: chat.projectId,
      title: request.title ?? (request.prompt ? undefined : chat.title),
      prompt: request.prompt ?? 'Carry out what we agreed on in the conversation.',
    };
    // A chat's title is made from its first message.
    const hasPrivateTitle = !request.title?.trim() || request.title === chat.title;
    const checked = await this.deps.tasks.checked(task);
    const taskId = this.deps.tasks.addChecked({ ...checked, hasPrivateTitle }, request.race, said);
    for (const attempt of this.deps.conversations.task(taskId).race?.attempts ?? [taskId])
      this.deps.conversations.update(attempt, { fromChat: { id: chat.id, openRunId } });
    return taskId;
  }
}
