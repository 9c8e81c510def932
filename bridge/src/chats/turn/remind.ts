import type { Thread } from '../../codex/thread.ts';
import type { Problem } from '../../contract/common.ts';
import type { Transcript } from '../transcript/transcript.ts';
import type { Undo } from '../undo/undo.ts';
import type { ActiveTurn } from './active-turn.ts';
import type { Briefing } from './brief.ts';
import { restoreLostMessages } from './lost-messages.ts';
import type { Steering } from './steering.ts';
import type { Turns } from './turns.ts';

export const CONTEXT_LOST: Problem = {
  code: 'context_lost',
  message: 'Codex no longer has the earlier messages of this chat, so it starts afresh. The files are still there.',
};
export const OTHER_ACCOUNT: Problem = {
  code: 'account_changed',
  message: 'The earlier messages were sent under another ChatGPT account, so Codex does not see them now.',
};

interface Parts {
  turns: Turns;
  transcript: Transcript;
  undo: Undo;
  steering: Steering;
}

/** Tells a thread what it has missed: lost messages, new instructions, undone work and unread steering. */
export type Remind = (turn: ActiveTurn, briefing: Briefing, thread: Thread) => Promise<void>;

export function remindStep({ turns, transcript, undo, steering }: Parts): Remind {
  /** Says whether the thread knows of earlier turns. */
  async function restore({ row, chat, accountKey }: ActiveTurn, briefing: Briefing, thread: Thread): Promise<boolean> {
    const sameAccount = chat.thread_account === accountKey;
    const sameThread = thread.id === chat.thread_id;
    const restored = sameAccount && (await restoreLostMessages({ turns, transcript }, thread, row, accountKey));
    if (!sameThread && !restored) {
      if (chat.thread_id) transcript.notice(row, 'warning', sameAccount ? CONTEXT_LOST : OTHER_ACCOUNT);
      thread.isUpToDate = true;
      return false;
    }
    // Codex records a message only once it is whole, so it does not know what it said before a crash.
    const cutShort = turns.cutShort(chat.id);
    if (cutShort) await thread.recall([{ role: 'assistant', text: cutShort }]);
    // A change to the instructions may have been lost with the messages.
    const isStale = restored || briefing.instructionsHash !== chat.thread_instructions;
    if (sameThread && isStale) await thread.replaceInstructions(briefing.instructions);
    return true;
  }

  return async (turn, briefing, thread) => {
    const remembers = await restore(turn, briefing, thread);
    // Otherwise it knows of no work that could have been undone.
    await undo.tellCodex(turn.chat.id, async (news) => {
      if (remembers) await thread.inform(news);
    });
    await steering.catchUp({ thread, context: turn.context }, turn.accountKey);
  };
}
