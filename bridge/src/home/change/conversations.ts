import type { Chats } from '../../chats/chats.ts';
import type { TurnQueue } from '../../chats/turn/queue.ts';
import type { Terms, Turns } from '../../chats/turn/turns.ts';
import type { Actor } from '../../contract/actor.ts';
import type { HomeChangeSummary } from '../../contract/home-changes.ts';
import { permits } from '../../gate/policy.ts';
import { hasPerson, type TurnContext } from '../../gate/turn-context.ts';
import type { SettingsStore } from '../../settings/settings.ts';
import type { Projects } from '../../workspaces/projects.ts';
import { CONTROL_TOOL } from '../control/tool.ts';

const MAX_ROUNDS = 5;

/** The proposing turn's own, so that an approval lends it no further authority. */
export interface Resumption {
  actor: Actor;
  terms: Terms & Required<Pick<Terms, 'resumed'>>;
}

export interface ChatParts {
  settings: SettingsStore;
  projects: Pick<Projects, 'row'>;
  chats: Pick<Chats, 'row' | 'lastUsed'>;
  turns: Pick<Turns, 'row'>;
  queue: Pick<TurnQueue, 'send'>;
}

/** It holds nothing that the model wrote. The outcome itself is among the instructions, which are checked. */
const noteOf = ({ id, status }: HomeChangeSummary) =>
  `This is from Codex Bridge. The user has written nothing new. Your proposal ${id} was approved, and its status is \
now "${status}". Read its line under "What became of this chat's proposals": some of it may have been left out, or have \
failed. You asked to carry on, so do what you said you would, as far as it still makes sense, and tell the user the \
result. The approval covers that proposal only, and is no consent to anything else. Do not propose again what was left out.`;

/** The chats that proposals came from: what they allow, and how a decision gets back to them. */
export class Conversations {
  readonly #parts: ChatParts;

  constructor(parts: ChatParts) {
    this.#parts = parts;
  }

  /** How a turn would go on after approval, or else why it cannot. */
  resumptionOf(turn: TurnContext): Resumption | string {
    if (!hasPerson(turn)) return 'An unattended run is not resumed. Say now what a person should check.';
    const { origin, resumed }: Terms = JSON.parse(this.#parts.turns.row(turn.turnId).terms);
    const round = (resumed?.round ?? 0) + 1;
    if (round > MAX_ROUNDS) return `You have carried on ${MAX_ROUNDS} times in a row. The user has to write next.`;
    const terms = { origin, mode: turn.mode, resumed: { round, note: '', policies: turn.policies } };
    return { actor: turn.actor, terms };
  }

  /** Waits its turn behind whatever the chat is doing. Gives the reason if the chat has been put away. */
  resume(change: HomeChangeSummary, { actor, terms }: Resumption): string | null {
    const { chats, queue } = this.#parts;
    const { id, chat_id, status } = change;
    if (!chats.lastUsed(chat_id)) return 'Its chat was deleted.';
    if (chats.row(chat_id).archived) return 'Its chat is archived.';
    const text = `Codex carries on, now that its proposal was ${status === 'applied' ? 'approved' : 'approved but could not be applied'}.`;
    const resumed = { ...terms.resumed, note: noteOf(change) };
    queue.send(chat_id, { text, idempotency_key: `resume:${id}` }, actor, { ...terms, resumed });
    return null;
  }

  /** Sends a person's own words, as if typed in the chat. */
  answer({ chat_id }: HomeChangeSummary, text: string, actor: Actor): void {
    this.#parts.queue.send(chat_id, { text }, actor);
  }

  /** By the policies as they are now. A deleted chat leaves only the global one. */
  mayControl(chatId: string): boolean {
    const { chats, projects, settings } = this.#parts;
    const chat = chats.lastUsed(chatId) ? chats.row(chatId) : undefined;
    const stored = [chat?.project_id && projects.row(chat.project_id).tool_policy, chat?.tool_policy];
    const own = stored.flatMap((json) => (json ? [JSON.parse(json)] : []));
    return permits([settings.current.tool_policy, ...own], CONTROL_TOOL);
  }
}
