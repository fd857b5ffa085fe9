import type { AgentRequest, Question, Reply } from '../../contracts/conversations.ts';
import { ask } from '../terminal/ask.ts';
import { stdout } from '../terminal/output.ts';
import { describeRequest } from '../views/conversation.ts';

const DECISIONS: Record<string, 'allow' | 'allow-always' | 'deny'> = {
  y: 'allow',
  yes: 'allow',
  a: 'allow-always',
  always: 'allow-always',
  n: 'deny',
  no: 'deny',
};

/** Asks the person at the terminal. Undefined if they end the input, or the signal aborts. */
export async function askForReply(
  request: AgentRequest,
  signal: AbortSignal,
  root?: string,
): Promise<Reply | undefined> {
  if (request.kind === 'permission') {
    stdout.line(describeRequest(request, root));
    for (;;) {
      const line = await ask('  [y]es, [a]lways, or [n]o and why: ', { signal });
      if (line === undefined) return undefined;
      const [, word = '', rest] = /^(\w+)[\s,:]*(.*)$/s.exec(line.trim()) ?? [];
      const decision = Object.hasOwn(DECISIONS, word.toLowerCase()) ? DECISIONS[word.toLowerCase()] : undefined;
      if (decision === 'deny') return { decision, message: rest || undefined };
      // "a safer way, please" is no consent.
      if (decision && !rest) return { decision };
    }
  }
  const answers: string[] = [];
  for (const question of request.questions) {
    stdout.line(describeRequest({ ...request, questions: [question] }));
    const hint =
      question.options.length === 0
        ? 'Your answer'
        : `${question.multiple ? 'Numbers' : 'A number'}, or your own answer`;
    let line: string | undefined = '';
    while (line?.trim() === '') line = await ask(`  ${hint}: `, { signal });
    if (line === undefined) return undefined;
    answers.push(chosenOptions(question, line.trim()));
  }
  return { decision: 'answer', answers };
}

/** Turns the numbers of options into their labels. Any other answer stays as it is. */
export function chosenOptions(question: Question | undefined, answer: string): string {
  if (!question || question.options.some(({ label }) => label === answer)) return answer;
  const numbers = question.multiple ? answer.split(/[\s,]+/) : [answer];
  const labels = numbers.map((number) =>
    /^\d+$/.test(number) ? question.options[Number(number) - 1]?.label : undefined,
  );
  return labels.every(Boolean) ? labels.join(', ') : answer;
}
