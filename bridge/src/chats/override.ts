import type { Audit } from '../audit/audit.ts';
import type { Actor } from '../contract/actor.ts';
import type { Turn } from '../contract/chats.ts';
import { Refusal } from '../contract/refusal.ts';
import type { TurnQueue } from './queue.ts';
import type { Transcript } from './transcript.ts';
import { attachmentsOf, type Terms, type Turns } from './turns.ts';

interface Parts {
  turns: Turns;
  transcript: Transcript;
  queue: TurnQueue;
  audit: Audit;
}

/** Sends a blocked message again, past the message check. Asking twice gives the same new turn. */
export function overrideBlock({ turns, transcript, queue, audit }: Parts, turnId: string, actor: Actor): Turn {
  const { chat_id, status, ...turn } = turns.row(turnId);
  if (status !== 'blocked') throw new Refusal(409, 'not_blocked', 'This message was not blocked.');
  const sender: Actor = JSON.parse(turn.actor);
  const terms: Terms = JSON.parse(turn.terms);
  if (terms.origin.kind !== 'chat' || sender.id !== actor.id) {
    throw new Refusal(403, 'not_your_message', 'Only the person who wrote a message can send it anyway.');
  }
  audit.record({ actor, chat_id, action: 'message.override', subject: `turn ${turnId}`, verdict: 'approve' });
  const prompt = transcript.promptOf(turnId);
  const request = { text: prompt.text, attachments: attachmentsOf(prompt), idempotency_key: `override:${turnId}` };
  return queue.send(chat_id, request, actor, { ...terms, overridden: true });
}
