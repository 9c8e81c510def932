import type { Audit } from '../../audit/audit.ts';
import { plainNameOf } from '../built-ins.ts';
import type { Grants } from '../grants.ts';
import { chatOf, type TurnContext } from '../turn-context.ts';
import { type Rating, reaches } from './rating.ts';
import type { Gap } from './review.ts';

const GAPS: Record<Gap, string> = {
  budget_spent: "The guardian's hourly budget is spent",
  no_answer: 'The guardian gave no rating',
  too_long: 'It is too long for the guardian',
  lost: 'The Bridge lost it in a restart',
};

/** The model's own reason could quote the content, which must not be stored. */
export const reasonOf = (rating: Rating) =>
  `The guardian thinks that it ${reaches(rating, 'HIGH') ? 'is' : 'may be'} trying to give Codex orders.`;

/** Flags a chat for what it has read, and tells the person and the audit log why. */
export class Flags {
  readonly #grants: Grants;
  readonly #audit: Audit;
  readonly #toldOfUnrated = new Set<string>();
  readonly #withUnrated = new WeakSet<TurnContext>();

  constructor(grants: Grants, audit: Audit) {
    this.#grants = grants;
    this.#audit = audit;
  }

  raise(subject: string, outcome: 'withheld' | 'marked' | 'seen' | 'unrated', message: string, turn: TurnContext) {
    if (!turn.chatless) this.#grants.flag(turn.chatId);
    const verdict = outcome === 'withheld' ? 'block' : 'allow';
    this.#audit.note({ actor: turn.actor, chat_id: chatOf(turn), action: 'content.flag', subject, verdict, outcome });
    turn.report(outcome === 'unrated' ? { code: 'content_unrated', message } : { code: 'content_flagged', message });
  }

  /** For an output that was rated after Codex had read it. */
  seen(tool: string, rating: Rating, turn: TurnContext): void {
    const message = `Codex has read output from ${plainNameOf(tool)}, but has not acted on it. ${reasonOf(rating)}`;
    this.raise(tool, 'seen', message, turn);
  }

  /** An outage touches everything that a chat reads, so it is told once, and again only if its flag was cleared. */
  unrated(subject: string, name: string, gap: Gap, turn: TurnContext): void {
    this.#withUnrated.add(turn);
    if (this.#toldOfUnrated.has(turn.chatId) && this.#grants.isFlagged(turn.chatId)) return;
    if (!turn.chatless) this.#toldOfUnrated.add(turn.chatId);
    const message =
      `${name} was not rated. ${GAPS[gap]}, so it is not trusted. ` +
      "The same goes for anything else that cannot be rated, and this chat's permissions are paused.";
    this.raise(subject, 'unrated', message, turn);
  }

  hasUnrated(turn: TurnContext): boolean {
    return this.#withUnrated.has(turn);
  }
}
