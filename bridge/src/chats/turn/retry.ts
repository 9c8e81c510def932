import type { Actor } from '../../contract/actor.ts';
import type { Turn } from '../../contract/chats.ts';
import { Refusal } from '../../contract/refusal.ts';
import type { Transcript } from '../transcript/transcript.ts';
import type { TurnQueue } from './queue.ts';
import { attachmentsOf, type Terms, type TurnRow, type Turns } from './turns.ts';

export interface RetryParts {
  turns: Turns;
  transcript: Transcript;
  queue: TurnQueue;
}

/** Sends an earlier turn's message once more, with its files. The same `key` gives the same new turn. */
export function sendAgain(parts: RetryParts, turn: TurnRow, key: string, actor: Actor, terms: Terms): Turn {
  const { turns, transcript, queue } = parts;
  const repeated = turns.withKey(turn.chat_id, key);
  if (repeated) return turns.get(repeated);
  const prompt = transcript.promptOf(turn.id);
  const request = { text: prompt.text, attachments: attachmentsOf(prompt), idempotency_key: key };
  return queue.send(turn.chat_id, request, actor, terms, turn.folder);
}

/** Sends the message of a turn that went wrong again, through every check. Asking twice gives the same new turn. */
export function retryTurn(parts: RetryParts, turnId: string, actor: Actor): Turn {
  const turn = parts.turns.row(turnId);
  if (turn.status !== 'failed' && turn.status !== 'interrupted') {
    throw new Refusal(409, 'not_failed', 'Only a message that failed or was cut short can be tried again.');
  }
  const { overridden, ...terms }: Terms = JSON.parse(turn.terms);
  if (terms.origin.kind !== 'chat') {
    throw new Refusal(409, 'not_from_chat', 'This message was not written in the chat. Run it again where it began.');
  }
  return sendAgain(parts, turn, `retry:${turnId}`, actor, terms);
}
