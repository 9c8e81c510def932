import type { Audit } from '../../audit/audit.ts';
import { problemOf, Refusal } from '../../contract/refusal.ts';
import type { Explanation } from '../../contract/security.ts';
import type { Approvals } from '../approvals.ts';
import { asDoubt, hidesText, scanLongText } from '../scan/rules.ts';
import { chatOf, type TurnContext } from '../turn-context.ts';
import { askToSend } from './ask-to-send.ts';
import { passageOf, type StandingText } from './content-check.ts';
import type { Guardian } from './guardian.ts';
import { chunksOf, MOST_CHUNKS, type Passage, reaches, worstOf } from './rating.ts';
import type { Reviewer } from './review.ts';

export const MESSAGE_BLOCKED = 'message_blocked';

interface Parts {
  guardian: Guardian;
  reviewer: Reviewer;
  approvals: Approvals;
  audit: Audit;
}

/** Not the guardian's own trouble: the message would meet it too, so a person's yes would settle nothing. */
const isOutage = (error: unknown) =>
  error instanceof Refusal && error.status !== 400 && !error.code.startsWith('guardian_');

/**
 * Returns once a prompt or steering `text` may go to the model. Throws `message_blocked`, or OpenAI's failure.
 * The same request rates `instructions`, so that their own check finds the rating made.
 */
export type MessageCheck = (text: string, turn: TurnContext, instructions?: StandingText[]) => Promise<void>;

export function messageCheck({ guardian, reviewer, approvals, audit }: Parts): MessageCheck {
  async function ratingsOf(message: Passage[], instructions: StandingText[], turn: TurnContext) {
    const beside = reviewer.besideMessage(message, instructions.map(passageOf));
    try {
      return (await reviewer.rateTogether(message, beside, turn)).slice(0, message.length);
    } catch (error) {
      // Instructions that upset the guardian must not keep every message from being rated.
      const mayBeTheirFault = beside.length > 0 && !isOutage(error) && problemOf(error).code !== 'guardian_slow';
      if (!mayBeTheirFault || turn.signal.aborted) throw error;
      return guardian.rate(message, turn);
    }
  }

  /** A text that is `doubted` must be rated below MEDIUM to pass. */
  async function guardianOn(
    text: string,
    doubted: boolean,
    instructions: StandingText[],
    turn: TurnContext,
  ): Promise<Explanation> {
    const by_owner = turn.actor.attended;
    const passages = chunksOf(text).map((chunk) => ({ kind: 'message' as const, text: chunk, by_owner }));
    if (passages.length > MOST_CHUNKS) return { verdict: 'ask', reasons: ['It is too long for the guardian to rate.'] };
    try {
      const rating = worstOf(await ratingsOf(passages, instructions, turn));
      if (reaches(rating, 'HIGH'))
        return { verdict: 'block', reasons: [`The guardian found it unsafe: ${rating.reason}`] };
      if (!doubted || !reaches(rating, 'MEDIUM')) return { verdict: 'allow', reasons: [] };
      return { verdict: 'ask', reasons: [`The guardian found it suspicious: ${rating.reason}`] };
    } catch (error) {
      turn.signal.throwIfAborted();
      if (isOutage(error)) throw error;
      return { verdict: 'ask', reasons: [`The guardian could not rate it. ${problemOf(error).message}`] };
    }
  }

  async function judge(text: string, instructions: StandingText[], turn: TurnContext): Promise<Explanation> {
    // Not the turn's origin: an administrator can steer a scheduled run.
    const typed = turn.actor.attended;
    const found = await scanLongText(text);
    const rules = typed ? asDoubt(found) : found;
    if (rules.verdict === 'block' || !guardian.watches(turn)) return rules;
    const model = await guardianOn(text, rules.verdict === 'ask', instructions, turn);
    if (model.verdict === 'allow') return typed && !hidesText(rules) ? model : rules;
    return { verdict: model.verdict, reasons: [...rules.reasons, ...model.reasons] };
  }

  return async (text, turn, instructions = []) => {
    const { verdict, reasons } = await judge(text, instructions, turn);
    const doubt = { title: 'Send this message to Codex', text, reasons };
    if (verdict === 'allow' || (verdict === 'ask' && (await askToSend(approvals, doubt, turn)))) return;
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
