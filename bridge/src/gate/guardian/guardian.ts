import type { Budget } from '../../account/budget.ts';
import { type Models, type Settled, standInNotice } from '../../account/models.ts';
import type { OneOffThreads } from '../../codex/one-off.ts';
import { Refusal } from '../../contract/refusal.ts';
import type { GuardianCost } from '../../contract/security.ts';
import type { SettingsStore } from '../../settings/settings.ts';
import type { Database } from '../../store/database.ts';
import type { Schema } from '../../store/migrate.ts';
import { hasPerson, sourceOf, type TurnContext } from '../turn-context.ts';
import { ANSWER_SCHEMA, INSTRUCTIONS, type Passage, promptOf, type Rating, ratingsOf } from './rating.ts';

const TIMEOUT_MS = 30_000;

export const guardianSchema: Schema = {
  feature: 'guardian',
  migrations: [
    `CREATE TABLE guardian_cost (
       id INTEGER PRIMARY KEY CHECK (id = 1),
       model TEXT NOT NULL,
       since TEXT NOT NULL,
       requests INTEGER NOT NULL,
       tokens INTEGER NOT NULL
     ) STRICT;`,
    `CREATE TABLE harmless_texts (id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE) STRICT;
     CREATE TABLE unrated_chats (chat_id TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;`,
  ],
};

interface Parts {
  db: Database;
  settings: SettingsStore;
  classifier: OneOffThreads;
  models: Models;
  budget: Pick<Budget, 'record'>;
}

/** The second model: whom it watches, its ratings, and what they cost. */
export class Guardian {
  /** How many of the latest requests got no usable answer. */
  failuresInARow = 0;
  /** When the hour ends in which a review was last refused for want of budget, by `performance.now()`. */
  budgetReturnsAt = 0;
  readonly #parts: Parts;
  readonly #timeoutMs: number;

  constructor(parts: Parts, timeoutMs = TIMEOUT_MS) {
    this.#parts = parts;
    this.#timeoutMs = timeoutMs;
  }

  /** Assist is left to the rules unless it asks for more, because someone is waiting for a spoken answer. */
  watches(turn: TurnContext): boolean {
    const { guardian } = this.#parts.settings.current;
    if (turn.origin.kind === 'assist' && !turn.wantsGuardian) return false;
    return guardian === 'all' || (guardian === 'unattended' && !hasPerson(turn));
  }

  /** One rating for each passage. Throws when the model is down, slow or makes no sense. */
  async rate(passages: Passage[], turn: TurnContext): Promise<Rating[]> {
    const { models } = this.#parts;
    let tries = 0;
    try {
      const ratings = await models.withFallback(
        () => models.smallest(),
        (choice) => {
          if (tries++ > 0 && choice.insteadOf) turn.report(standInNotice(choice, ' as the guardian'));
          return this.#ask(choice, passages, turn);
        },
      );
      this.failuresInARow = 0;
      return ratings;
    } catch (error) {
      if (!turn.signal.aborted) this.failuresInARow++;
      throw error;
    }
  }

  async #ask({ model, effort }: Settled, passages: Passage[], turn: TurnContext) {
    const { db, classifier, budget } = this.#parts;
    const late = AbortSignal.timeout(this.#timeoutMs);
    let tokens = 0;
    let retrying: Refusal | undefined;
    try {
      const answer = await classifier.ask({
        model,
        effort,
        instructions: INSTRUCTIONS,
        prompt: promptOf(passages),
        schema: ANSWER_SCHEMA,
        signal: AbortSignal.any([turn.signal, late]),
        onTokens: (total) => {
          tokens = total;
        },
        onRetry: (failure) => {
          retrying = failure;
        },
      });
      return ratingsOf(answer, passages.length);
    } catch (error) {
      throw late.aborted ? (retrying ?? new Refusal(504, 'guardian_slow', 'It did not answer in time.')) : error;
    } finally {
      db.run(
        `INSERT INTO guardian_cost VALUES (1, :model, :now, 1, :tokens)
         ON CONFLICT DO UPDATE SET model = :model, requests = requests + 1, tokens = tokens + :tokens`,
        { model, now: new Date().toISOString(), tokens },
      );
      budget.record(sourceOf(turn), tokens, 0);
      turn.onGuardianRequest?.(tokens);
    }
  }

  cost(): GuardianCost {
    const stored = this.#parts.db.get<GuardianCost>('SELECT model, since, requests, tokens FROM guardian_cost');
    return stored ?? { model: null, since: new Date().toISOString(), requests: 0, tokens: 0 };
  }
}
