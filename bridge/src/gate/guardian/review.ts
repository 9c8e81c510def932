import { hash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { TurnContext } from '../turn-context.ts';
import { type Guardian, MAX_PASSAGES } from './guardian.ts';
import { chunksOf, type Passage, type Rating, worstOf } from './rating.ts';

const HOUR_MS = 3_600_000;
const CHARACTERS_PER_HOUR = 600_000;
/** What a request's own instructions cost, so that many small outputs use the budget up too. */
const REQUEST_CHARACTERS = 3000;
/** The rest of the budget is kept for outside content. */
const INSIDE_SHARE = 0.5;
const GATHER_MS = 10;
const CACHED_RATINGS = 2000;

const NUMBER_OR_ID = /\b(?=[a-f-]{0,36}\d)[\da-f][\da-f.:-]*\b/gi;
/** Three words in a row, or a stretch of a script that has no spaces. */
const PROSE =
  /\p{L}[\p{M},]{0,3}[ _]\p{L}[\p{L}\p{M}']{0,30},?[ _]\p{L}|[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Thai}]{6}/u;

export type Gap = 'budget_spent' | 'no_answer' | 'too_long';

export interface Review {
  /** The worst rating of what was reviewed. */
  rating: Rating;
  /** Why some of it has no rating. */
  gap: Gap | undefined;
}

interface Batch {
  passages: Passage[];
  ratings: Promise<Rating[]>;
}

/** What is worth a model's time in an output: each line once, without its numbers and ids. */
function wordsOf(text: string, outside: boolean): string {
  const lines = new Set(text.replace(NUMBER_OR_ID, '#').split('\n'));
  const words = [...lines].filter((line) => /\p{L}/u.test(line)).join('\n');
  return outside || PROSE.test(words.replaceAll('\n', ' ')) ? words : '';
}

/** Tier two for outputs and instructions. It spends the user's quota, so it is batched, cached and budgeted. */
export class Reviewer {
  readonly #guardian: Guardian;
  readonly #budget: number;
  readonly #cache = new Map<string, Rating>();
  /** By turn, so that one chat's text never sits beside another's. */
  readonly #gathering = new Map<string, Batch>();
  #hour = { began: performance.now(), spent: 0 };

  constructor(guardian: Guardian, charactersPerHour = CHARACTERS_PER_HOUR) {
    this.#guardian = guardian;
    this.#budget = charactersPerHour;
  }

  /** Gives nothing for a turn that the guardian does not watch. */
  async review(passage: Passage, outside: boolean, turn: TurnContext): Promise<Review | undefined> {
    if (!this.#guardian.watches(turn)) return undefined;
    const { kind, text } = passage;
    const chunks = chunksOf(kind === 'tool_output' ? wordsOf(text, outside) : text);
    const share = outside || kind === 'instructions' ? 1 : INSIDE_SHARE;
    const results = await Promise.all(
      chunks.slice(0, MAX_PASSAGES).map((chunk) => this.#rate({ ...passage, text: chunk }, share, turn)),
    );
    const gap = chunks.length > MAX_PASSAGES ? 'too_long' : results.find((result) => typeof result === 'string');
    return { rating: worstOf(results.filter((result) => typeof result !== 'string')), gap };
  }

  async #rate(passage: Passage, share: number, turn: TurnContext): Promise<Rating | Gap> {
    const key = hash('sha256', `${passage.kind}:${passage.by_owner}:${passage.text}`);
    const cached = this.#cache.get(key);
    if (cached) return cached;

    const gathering = this.#gathering.get(turn.turnId);
    const open = gathering && gathering.passages.length < MAX_PASSAGES ? gathering : undefined;
    if (!this.#spend(passage.text.length + (open ? 0 : REQUEST_CHARACTERS), share)) return 'budget_spent';
    const batch = open ?? this.#gather(turn);
    const position = batch.passages.push(passage) - 1;
    const rating = (await batch.ratings)[position];
    if (!rating) return 'no_answer';
    this.#cache.set(key, rating);
    const [oldest = ''] = this.#cache.keys();
    if (this.#cache.size > CACHED_RATINGS) this.#cache.delete(oldest);
    return rating;
  }

  #gather(turn: TurnContext): Batch {
    const { turnId } = turn;
    const passages: Passage[] = [];
    const ratings = sleep(GATHER_MS).then(() => {
      if (this.#gathering.get(turnId)?.passages === passages) this.#gathering.delete(turnId);
      // Whatever went wrong, these passages count as not reviewed.
      return this.#guardian.rate(passages, turn).catch(() => []);
    });
    const batch = { passages, ratings };
    this.#gathering.set(turnId, batch);
    return batch;
  }

  #spend(characters: number, share: number): boolean {
    if (performance.now() - this.#hour.began > HOUR_MS) this.#hour = { began: performance.now(), spent: 0 };
    if (this.#hour.spent + characters > this.#budget * share) {
      this.#guardian.budgetReturnsAt = this.#hour.began + HOUR_MS;
      return false;
    }
    this.#hour.spent += characters;
    return true;
  }
}
