import type { Audit } from '../../audit/audit.ts';
import { problemOf, Refusal } from '../../contract/refusal.ts';
import type { Explanation } from '../../contract/security.ts';
import type { Approvals } from '../approvals.ts';
import { scanLongText } from '../scan/rules.ts';
import { chatOf, hasPerson, type TurnContext } from '../turn-context.ts';
import { type Guardian, MAX_PASSAGES } from './guardian.ts';
import { chunksOf, reaches, worstOf } from './rating.ts';

export const MESSAGE_BLOCKED = 'message_blocked';

interface Parts {
  guardian: Guardian;
  approvals: Approvals;
  audit: Audit;
}

/** Returns once `text` may go to the model, and throws `message_blocked` otherwise. For prompts and steering alike. */
export type MessageCheck = (text: string, turn: TurnContext) => Promise<void>;

export function messageCheck({ guardian, approvals, audit }: Parts): MessageCheck {
  async function guardianOn(text: string, turn: TurnContext): Promise<Explanation> {
    const passages = chunksOf(text).map((chunk) => ({ kind: 'message' as const, text: chunk }));
    if (passages.length > MAX_PASSAGES)
      return { verdict: 'ask', reasons: ['It is too long for the guardian to rate.'] };
    try {
      const rating = worstOf(await guardian.rate(passages, turn));
      if (!reaches(rating, 'HIGH')) return { verdict: 'allow', reasons: [] };
      return { verdict: 'block', reasons: [`The guardian found it unsafe: ${rating.reason}`] };
    } catch (error) {
      turn.signal.throwIfAborted();
      return { verdict: 'ask', reasons: [`The guardian could not rate it. ${problemOf(error).message}`] };
    }
  }

  async function judge(text: string, turn: TurnContext): Promise<Explanation> {
    const rules = await scanLongText(text);
    if (rules.verdict === 'block' || !guardian.watches(turn)) return rules;
    const model = await guardianOn(text, turn);
    const verdict = model.verdict === 'allow' ? rules.verdict : model.verdict;
    return { verdict, reasons: [...rules.reasons, ...model.reasons] };
  }

  async function approved(text: string, reasons: string[], turn: TurnContext): Promise<boolean> {
    if (!hasPerson(turn)) return false;
    const title = 'Send this message to Codex';
    try {
      await approvals.obtain({ kind: 'message', title, reasons, detail: { format: 'text', text } }, text, turn);
      return true;
    } catch (error) {
      if (error instanceof Refusal && error.code.startsWith('approval_')) return false;
      throw error;
    }
  }

  return async (text, turn) => {
    const { verdict, reasons } = await judge(text, turn);
    if (verdict === 'allow' || (verdict === 'ask' && (await approved(text, reasons, turn)))) return;
    turn.signal.throwIfAborted();
    const subject = `turn ${turn.turnId}`;
    const outcome = verdict === 'ask' ? 'not_approved' : MESSAGE_BLOCKED;
    audit.note({
      actor: turn.actor,
      chat_id: chatOf(turn),
      action: 'message.check',
      subject,
      verdict: 'block',
      outcome,
    });
    throw new Refusal(403, MESSAGE_BLOCKED, `This message was not sent to Codex. ${reasons.join(' ')}`);
  };
}
