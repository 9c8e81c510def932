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
}

/** Sends the message of a turn that went wrong again, through every check. Asking twice gives the same new turn. */
export function retryTurn({ turns, transcript, queue }: Parts, turnId: string, actor: Actor): Turn {
  const { chat_id, status, ...turn } = turns.row(turnId);
  if (status !== 'failed' && status !== 'interrupted') {
    throw new Refusal(409, 'not_failed', 'Only a message that failed or was cut short can be tried again.');
  }
  const { overridden, ...terms }: Terms = JSON.parse(turn.terms);
  if (terms.origin.kind !== 'chat') {
    throw new Refusal(409, 'not_from_chat', 'This message was not written in the chat. Run it again where it began.');
  }
  const prompt = transcript.promptOf(turnId);
  const request = { text: prompt.text, attachments: attachmentsOf(prompt), idempotency_key: `retry:${turnId}` };
  return queue.send(chat_id, request, actor, terms);
}
