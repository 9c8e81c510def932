import { recordEnd } from '../../codex/record-end.ts';
import type { PastMessage, Thread } from '../../codex/thread.ts';
import type { Problem } from '../../contract/common.ts';
import type { Transcript, TurnRef } from '../transcript/transcript.ts';
import type { Turns } from './turns.ts';

const MAX_MESSAGES = 200;
const MAX_CHARACTERS = 100_000;

const NOTICE: Problem = {
  code: 'context_restored',
  message:
    'Codex had lost some of this chat, and was given the latest messages again, without their attachments and tool calls.',
};
const NOTE =
  'Your record of this conversation was incomplete. The latest messages above were restored from the transcript, ' +
  'without their attachments and tool calls. Work that they asked for may have been done: check before repeating it.';

interface Parts {
  turns: Turns;
  transcript: Transcript;
}

function latestOf(transcript: Transcript, ids: string[]): PastMessage[] {
  const messages: PastMessage[] = [];
  let room = MAX_CHARACTERS;
  for (const id of ids.toReversed()) {
    if (room <= 0) break;
    const { kind, text } = transcript.row(id);
    if (text) messages.unshift({ role: kind === 'user' ? 'user' : 'assistant', text: text.slice(0, room) });
    room -= text.length;
  }
  return messages;
}

/**
 * Gives a thread that was just loaded the messages that its record lacks, and says whether there were any. Codex ends a
 * turn even when a full disk keeps it from saving, and then forgets it with the process. A power cut does the same.
 */
export async function restoreLostMessages(parts: Parts, thread: Thread, turn: TurnRef, account: string) {
  if (thread.isUpToDate) return false;
  const said = parts.turns.said(turn.chat_id, account, thread.id, MAX_MESSAGES);
  const turnIds = said.map(({ codex_turn_id }) => codex_turn_id);
  const end = thread.record && said.length > 0 ? await recordEnd(thread.record, new Set(turnIds)) : undefined;
  const kept = end ? Math.min(turnIds.indexOf(end.turnId) + end.messages, turnIds.lastIndexOf(end.turnId) + 1) : 0;
  const lost = latestOf(
    parts.transcript,
    said.slice(kept).map(({ id }) => id),
  );
  if (lost.length > 0) {
    parts.transcript.notice(turn, 'warning', NOTICE);
    await thread.recall([...lost, { role: 'developer', text: NOTE }]);
  }
  thread.isUpToDate = true;
  return lost.length > 0;
}
