import { EventEmitter, once } from 'node:events';
import type { Transcript } from '../chats/transcript/transcript.ts';
import type { Terms, TurnRow, Turns } from '../chats/turn/turns.ts';
import type { TurnSummary } from '../contract/chats.ts';
import { Refusal } from '../contract/refusal.ts';
import type { Feed } from '../events/feed.ts';

interface Parts {
  feed: Feed;
  turns: Turns;
  transcript: Transcript;
}

/** How a run's turn stands. Its `text` is the last message, without what was said on the way. */
export type Outcome = Pick<TurnSummary, 'chat_id' | 'status' | 'error'> & { turn_id: string; text: string };

/** What became of unattended turns. */
export class Outcomes {
  readonly #parts: Parts;
  readonly #endings = new EventEmitter().setMaxListeners(0);

  constructor(parts: Parts) {
    this.#parts = parts;
    parts.feed.on('turn.updated', ({ turn }) => turn.ended_at && this.#endings.emit(`ended ${turn.id}`));
  }

  /** Refuses a person's own turn. */
  row(turnId: string): TurnRow {
    const row = this.#parts.turns.row(turnId);
    const { origin }: Terms = JSON.parse(row.terms);
    if (origin.kind === 'action' || origin.kind === 'schedule') return row;
    throw new Refusal(403, 'not_unattended', 'Automations reach only the turns that an action or a schedule started.');
  }

  /** Resolves when the turn has ended, or after `seconds` if that is sooner. */
  async awaitEnd(turnId: string, seconds: number): Promise<void> {
    if (!this.row(turnId).ended_at && seconds > 0) {
      await once(this.#endings, `ended ${turnId}`, { signal: AbortSignal.timeout(seconds * 1000) }).catch(() => {});
    }
  }

  /** Whether the turn did more than talk, so that running it again could repeat something. */
  hasActed(turnId: string): boolean {
    return this.#parts.transcript.hasActed(turnId);
  }

  of(turn_id: string): Outcome {
    const { chat_id, status, error } = this.#parts.turns.get(turn_id);
    return { turn_id, chat_id, status, error, text: this.#parts.transcript.lastAnswerOf(turn_id) };
  }
}
