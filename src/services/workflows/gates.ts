import type { Reply } from '../../contracts/conversations.ts';
import { refusal, wrongUsage } from '../../contracts/failure.ts';
import type { ConversationRecord } from '../../store/records.ts';
import { usable } from '../agents/agent-service.ts';
import { checkPrompt } from '../agents/messages.ts';
import { Service } from '../service.ts';
import { authorOf, moveOn, stepOf } from './next-move.ts';
import { readText, saveText } from './texts.ts';

export function isAtGate({ status, waitingFor, jobId }: ConversationRecord): boolean {
  return status === 'waiting' && waitingFor === 'approval' && !jobId;
}

/** What a person can do where a workflow waits for one. */
export class Gates extends Service {
  async reply(id: string, reply: Reply): Promise<void> {
    const { conversations, workflows, breakDowns, agents } = this.services;
    const { workflow: state } = usable(conversations.task(id));
    if (!state) throw new Error(`${id} waits for approval, and has no workflow.`);
    if (reply.decision === 'answer') {
      throw wrongUsage(
        'APPROVAL_NEEDED',
        'The task waits for approval.',
        `Use \`signalbox task approve ${id}\`, or send it back with \`signalbox task deny ${id} REASON\`.`,
      );
    }
    const { kind, name } = stepOf(state);
    if (reply.decision !== 'deny') {
      if (kind === 'breakdown') return void (await breakDowns.accept(id));
      return this.store.transaction(() => {
        conversations.note(id, 'workflow', `You approved the step ${name}.`);
        workflows.make(id, moveOn(state));
      });
    }

    const reason = reply.message?.trim();
    if (reason && state.outcome !== 'changes') return agents.send(id, { message: reason });
    if (state.outcome === 'done') return agents.stop(id);
    this.store.transaction(() => {
      if (state.outcome === 'unreadable') workflows.make(id, { type: 'ask-again' });
      else workflows.sendBack(id, reason);
    });
  }

  editPlan(id: string, plan: string): void {
    const { conversations, workflows } = this.services;
    const { workflow: state, queue } = usable(conversations.task(id));
    if (state?.stage !== 'gate' || queue.length > 0 || stepOf(state, authorOf(state)).kind !== 'plan') {
      throw refusal(
        'NO_PLAN_WAITING',
        `${id} has no plan that waits for approval.`,
        `Tell the agent what changed with \`signalbox task send ${id} MESSAGE\`.`,
      );
    }
    if (!plan.trim()) throw wrongUsage('PLAN_EMPTY', 'The plan is empty.');
    checkPrompt(plan);
    if (plan.trim() === readText(this.store, state.planId)) return;
    this.store.transaction(() => {
      const outcome = stepOf(state).kind === 'plan' ? 'done' : state.outcome;
      conversations.note(id, 'workflow', 'The plan was edited.');
      workflows.amend(id, { ...state, planId: saveText(this.store, plan.trim()), edited: true, outcome });
    });
  }
}
