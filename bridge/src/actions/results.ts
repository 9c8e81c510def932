import { EventEmitter, once } from 'node:events';
import type { Transcript } from '../chats/transcript.ts';
import type { Terms, TurnRow, Turns } from '../chats/turns.ts';
import { problemOf, Refusal } from '../contract/refusal.ts';
import type { ActionResult } from '../contract/unattended.ts';
import type { Feed } from '../events/feed.ts';
import { responseSchemaOf } from './response-schema.ts';
import type { Runs } from './runs.ts';

const TIMED_OUT = { code: 'time_limit', message: 'Codex did not finish within the time limit, and was stopped.' };
const STOPPED = { code: 'stopped', message: 'The turn was stopped before it finished.' };

export interface ResultParts {
  feed: Feed;
  turns: Turns;
  transcript: Transcript;
}

/** What an automation may learn of a turn. People's own turns are not its business. */
export class Results {
  readonly #parts: ResultParts;
  readonly #runs: Runs;
  readonly #endings = new EventEmitter().setMaxListeners(0);

  constructor(parts: ResultParts, runs: Runs) {
    this.#parts = parts;
    this.#runs = runs;
    parts.feed.on('turn.updated', ({ turn }) => turn.ended_at && this.#endings.emit(`ended ${turn.id}`));
  }

  row(turnId: string): TurnRow {
    const row = this.#parts.turns.row(turnId);
    const { origin }: Terms = JSON.parse(row.terms);
    if (origin.kind === 'action' || origin.kind === 'schedule') return row;
    throw new Refusal(403, 'not_unattended', 'Automations reach only the turns that an action or a schedule started.');
  }

  /** Answers when the turn has ended, or after `seconds` if that is sooner. */
  async within(turnId: string, seconds: number): Promise<ActionResult> {
    if (!this.row(turnId).ended_at && seconds > 0) {
      await once(this.#endings, `ended ${turnId}`, { signal: AbortSignal.timeout(seconds * 1000) }).catch(() => {});
    }
    return this.of(turnId);
  }

  of(turn_id: string): ActionResult {
    const { chat_id, status, error } = this.#parts.turns.get(turn_id);
    const text = this.#parts.transcript.lastAnswerOf(turn_id);
    const result = { turn_id, chat_id, status, error, text, data: null };
    const run = this.#runs.ofTurn(turn_id);
    if (status === 'stopped') return { ...result, error: run?.timed_out ? TIMED_OUT : STOPPED };
    if (status !== 'completed' || !run?.response_schema) return result;
    try {
      return { ...result, data: responseSchemaOf(JSON.parse(run.response_schema)).read(text) };
    } catch (thrown) {
      return { ...result, status: 'failed', error: problemOf(thrown) };
    }
  }
}
