import type { ChatGptAccount } from '../../account/account.ts';
import type { Mode } from '../../contract/chats.ts';
import { Refusal } from '../../contract/refusal.ts';
import type { TurnContext } from '../../gate/turn-context.ts';
import type { Projects } from '../../workspaces/projects.ts';
import type { Workspaces } from '../../workspaces/workspaces.ts';
import type { ChatRow, Chats } from '../chats.ts';
import type { Transcript } from '../transcript/transcript.ts';
import type { ActiveTurn } from './active-turn.ts';
import { GeneratedImages, type ImageParts } from './generated-images.ts';
import type { Terms, TurnRow, Turns } from './turns.ts';

const STRICTEST_FIRST: Mode[] = ['plan', 'read', 'ask', 'auto'];

interface Parts {
  account: ChatGptAccount;
  projects: Projects;
  workspaces: Workspaces;
  chats: Chats;
  turns: Turns;
  transcript: Transcript;
  imageStore: ImageParts;
}

/** Takes a prompt out of the queue, checks the account, and settles where and on what terms the turn runs. */
export type Begin = (row: TurnRow, control: AbortController) => Promise<ActiveTurn>;

export function beginStep({ account, projects, workspaces, chats, turns, transcript, imageStore }: Parts): Begin {
  /** A turn's terms can narrow what its chat and project allow, never widen it. */
  function contextOf(row: TurnRow, chat: ChatRow, control: AbortController) {
    const { origin, mode, policy, resumed }: Terms = JSON.parse(row.terms);
    const strictest = STRICTEST_FIRST.find((each) => each === mode || each === chat.mode) ?? 'read';
    const place = {
      chatId: chat.id,
      workspace: workspaces.open(chat.folder),
      mode: strictest === 'plan' ? 'read' : strictest,
      signal: control.signal,
    };
    const images = new GeneratedImages(place, imageStore, (error) => control.abort(error));
    const cost = { requests: 0, tokens: 0, guardian_requests: 0, guardian_tokens: 0 };
    let waits = 0;
    const context: TurnContext = {
      ...place,
      turnId: row.id,
      actor: JSON.parse(row.actor),
      origin,
      // Read afresh, so that a change reaches a running turn.
      get policies() {
        const stored = [chat.project_id && projects.row(chat.project_id).tool_policy, chats.row(chat.id).tool_policy];
        const own = [...(policy ? [policy] : []), ...(resumed?.policies ?? [])];
        return [...stored.flatMap((json) => (json ? [JSON.parse(json)] : [])), ...own];
      },
      ownPolicy: policy,
      report: (problem) => transcript.notice(row, 'warning', problem),
      onGuardianRequest(tokens) {
        cost.requests++;
        cost.tokens += tokens;
        cost.guardian_requests++;
        cost.guardian_tokens += tokens;
      },
      newsOfImage: (callId) => images.newsOf(callId),
      async waitFor(person) {
        if (++waits === 1) turns.setStatus(row.id, 'waiting');
        try {
          return await person;
        } finally {
          if (--waits === 0) turns.setStatus(row.id, 'running');
        }
      },
    };
    return { context, images, cost };
  }

  return async (row, control) => {
    const prompt = transcript.promptOf(row.id);
    transcript.moveToEnd(prompt);
    transcript.dequeue(row.id);
    const { key: accountKey } = await account.require();
    if (row.account !== null && row.account !== accountKey) {
      throw new Refusal(409, 'account_changed', 'The ChatGPT account changed, so this message was not sent.');
    }
    const chat = chats.row(row.chat_id);
    const scratch = () => workspaces.scratchOf(chat.id);
    return { row, prompt, chat, accountKey, scratch, control, ...contextOf(row, chat, control) };
  };
}
