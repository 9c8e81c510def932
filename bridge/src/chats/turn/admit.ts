import type { Budget } from '../../account/budget.ts';
import type { Gate } from '../../gate/gate.ts';
import type { MessageCheck } from '../../gate/guardian/message-check.ts';
import type { Questions } from '../../gate/questions.ts';
import { withAttachments } from '../../workspaces/attachments.ts';
import type { ActiveTurn } from './active-turn.ts';
import type { Brief, Briefing } from './brief.ts';
import type { TurnCheck } from './turn-context.ts';
import { attachmentsOf, type Terms } from './turns.ts';

interface Parts {
  budget: Budget;
  turnChecks(): TurnCheck[];
  brief: Brief;
  checkMessage: MessageCheck;
  gate: Gate;
  questions: Questions;
}

/** Opens the gate to a turn and gives its briefing, or throws the `Refusal` that keeps it from starting. */
export type Admit = (turn: ActiveTurn) => Promise<Briefing>;

export function admitStep({ budget, turnChecks, brief, checkMessage, gate, questions }: Parts): Admit {
  return async (turn) => {
    const { row, prompt, context } = turn;
    const { overridden, origin, resumed }: Terms = JSON.parse(row.terms);
    // Whoever sent it has asked already, but the turns before it in the queue may have spent the rest.
    if (origin.kind === 'schedule' || origin.kind === 'action') await budget.require();
    for (const check of turnChecks()) await check(context);
    const whole = withAttachments(prompt.text, attachmentsOf(prompt));
    const { unchecked, check } = await brief(turn);
    if (!overridden && !resumed && whole) await checkMessage(whole, context, unchecked);
    gate.admit(context);
    if (!resumed) questions.supersede(context);
    return check();
  };
}
