import type { Audit } from '../../audit/audit.ts';
import type { Actor } from '../../contract/actor.ts';
import type { Turn } from '../../contract/chats.ts';
import { Refusal } from '../../contract/refusal.ts';
import { type RetryParts, sendAgain } from './retry.ts';
import type { Terms } from './turns.ts';

interface Parts extends RetryParts {
  audit: Audit;
}

/** Sends a blocked message again, past the message check. Asking twice gives the same new turn. */
export function overrideBlock(parts: Parts, turnId: string, actor: Actor): Turn {
  const { turns, audit } = parts;
  const turn = turns.row(turnId);
  if (turn.status !== 'blocked') throw new Refusal(409, 'not_blocked', 'This message was not blocked.');
  const sender: Actor = JSON.parse(turn.actor);
  const terms: Terms = JSON.parse(turn.terms);
  if (terms.origin.kind !== 'chat' || sender.id !== actor.id) {
    throw new Refusal(403, 'not_your_message', 'Only the person who wrote a message can send it anyway.');
  }
  audit.record({
    actor,
    chat_id: turn.chat_id,
    action: 'message.override',
    subject: `turn ${turnId}`,
    verdict: 'approve',
  });
  return sendAgain(parts, turn, `override:${turnId}`, actor, { ...terms, overridden: true });
}
