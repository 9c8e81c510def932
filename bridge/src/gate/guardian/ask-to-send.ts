import { Refusal } from '../../contract/refusal.ts';
import type { Approvals } from '../approvals.ts';
import type { TurnContext } from '../turn-context.ts';

interface Doubt {
  title: string;
  text: string;
  reasons: string[];
}

/** Lets a person settle what the guards could not. False if they refuse, or nobody is there. */
export async function askToSend(approvals: Approvals, { title, text, reasons }: Doubt, turn: TurnContext) {
  if (!turn.actor.attended) return false;
  try {
    await approvals.obtain({ kind: 'message', title, reasons, detail: { format: 'text', text } }, text, turn);
    return true;
  } catch (error) {
    turn.signal.throwIfAborted();
    if (error instanceof Refusal && error.code.startsWith('approval_')) return false;
    throw error;
  }
}
