import type { Command } from 'commander';
import { AMOUNTS, budgetAmount } from '../budget-amount.ts';
import { handle } from '../context.ts';
import { addChangeFields, type FieldOptions, field, fieldValues } from '../fields.ts';
import { examples } from '../help.ts';
import { budgetDetails } from '../views/auto.ts';

const FIELDS = [
  field('--day <amount>', `for the project's day: ${AMOUNTS}`, { parse: budgetAmount, unset: null }),
  field('--task <amount>', 'for each task that has none of its own', { parse: budgetAmount, unset: null }),
];

export function budgetCommand(program: Command): void {
  addChangeFields(program.command('budget'), FIELDS)
    .description("show or change the project's budgets, and today's spending")
    .addHelpText(
      'after',
      examples('signalbox budget --day 20usd --day 8h --task 45min', 'signalbox budget --unset day'),
    )
    .action(
      handle(async (context, options: FieldOptions) => {
        const params = { id: (await context.project()).id };
        const body = fieldValues(FIELDS, options);
        const budgets = await (Object.keys(body).length > 0
          ? context.call('PATCH /projects/:id/budgets', { params, body })
          : context.call('GET /projects/:id/budgets', { params }));
        context.print(budgets, budgetDetails);
      }),
    );
}
