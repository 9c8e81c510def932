import { setTimeout as sleep } from 'node:timers/promises';
import type { Source } from '../output-screen.ts';
import type { TurnContext } from '../turn-context.ts';
import type { Guardian } from './guardian.ts';
import { type HarmlessTexts, keyOf } from './harmless.ts';
import { type Portion, portionsOf } from './portions.ts';
import { fitsOneRequest, MOST_CHUNKS, type Passage, type Rating, reaches, worstOf } from './rating.ts';

const HOUR_MS = 3_600_000;
const CHARACTERS_PER_HOUR = 600_000;
/** What a request's own instructions cost, so that many small outputs use the budget up too. */
const REQUEST_CHARACTERS = 3000;
/** The rest of the budget is kept for outside content. */
const INSIDE_SHARE = 0.5;
const GATHER_MS = 10;
const MOST_SUSPECTS = 2000;

export type Gap = 'budget_spent' | 'no_answer' | 'too_long' | 'lost';

export interface Review {
  /** The worst rating of what was reviewed. */
  rating: Rating;
  /** Why some of it has no rating. */
  gap: Gap | undefined;
}

interface Batch {
  portions: Portion[];
  ratings: Promise<Rating[]>;
}

const passagesOf = (portions: Portion[]) => portions.map(({ passage }) => passage);
const lengthOf = (portions: Portion[]) => portions.reduce((sum, { passage }) => sum + passage.text.length, 0);

const reviewOf = (results: (Rating | Gap)[]): Review => ({
  rating: worstOf(results.filter((result) => typeof result !== 'string')),
  gap: results.find((result) => typeof result === 'string'),
});

/** Tier two for outputs and instructions. It spends the user's quota, so it is batched, remembered and budgeted. */
export class Reviewer {
  readonly #guardian: Guardian;
  readonly #harmless: HarmlessTexts;
  readonly #budget: number;
  /** Only in memory, so that a false alarm does not last for ever. */
  readonly #suspects = new Map<string, Rating>();
  /** By turn, so that one chat's text never sits beside another's. */
  readonly #gathering = new Map<string, Batch>();
  #hour = { began: performance.now(), spent: 0 };

  constructor(guardian: Guardian, harmless: HarmlessTexts, charactersPerHour = CHARACTERS_PER_HOUR) {
    this.#guardian = guardian;
    this.#harmless = harmless;
    this.#budget = charactersPerHour;
  }

  /** Gives nothing for a turn that the guardian does not watch. */
  async review(passage: Passage, source: Source, turn: TurnContext): Promise<Review | undefined> {
    if (!this.#guardian.watches(turn)) return undefined;
    const portions = this.#unrated(passage, source);
    const share = source === 'outside' || passage.kind === 'instructions' ? 1 : INSIDE_SHARE;
    const results = portions.slice(0, MOST_CHUNKS).map((portion) => {
      const cost = lengthOf([portion]) + (this.#openBatch(portion, turn) ? 0 : REQUEST_CHARACTERS);
      return this.#suspicionOf(portion) ?? (this.#spend(cost, share) ? this.#rate(portion, turn) : 'budget_spent');
    });
    const review = reviewOf(await Promise.all(results));
    return portions.length > MOST_CHUNKS ? { ...review, gap: 'too_long' } : review;
  }

  /** What `reviewReserved` must rate later, paid for now. Nothing if the review cannot wait, as its end is known. */
  reserve(passage: Passage, source: Source, waiting: Set<string>, turn: TurnContext): Portion[] | undefined {
    if (!this.#guardian.watches(turn)) return [];
    const portions = this.#unrated(passage, source, waiting);
    if (portions.length === 0) return [];
    if (portions.length > MOST_CHUNKS || portions.some((portion) => this.#suspicionOf(portion))) return undefined;
    const cost = lengthOf(portions) + (waiting.size > 0 ? 0 : REQUEST_CHARACTERS);
    return this.#spend(cost, INSIDE_SHARE) ? portions : undefined;
  }

  async reviewReserved(portions: Portion[], turn: TurnContext): Promise<Review> {
    return reviewOf(await Promise.all(portions.map((portion) => this.#rate(portion, turn))));
  }

  /** Instructions that have no rating yet, as far as they fit in the request that rates `message`, paid for now. */
  besideMessage(message: Passage[], instructions: Passage[]): Portion[] {
    const beside: Portion[] = [];
    for (const portion of instructions.flatMap((passage) => this.#unrated(passage, 'workspace'))) {
      const fits = !this.#suspicionOf(portion) && fitsOneRequest([...message, ...passagesOf([...beside, portion])]);
      if (fits && this.#spend(lengthOf([portion]), 1)) beside.push(portion);
    }
    return beside;
  }

  /** One request. Gives the ratings of `first`, then those of the portions, which it remembers. */
  async rateTogether(first: Passage[], portions: Portion[], turn: TurnContext): Promise<Rating[]> {
    const ratings = await this.#guardian.rate([...first, ...passagesOf(portions)], turn);
    const harmless = portions.flatMap(({ passage, keys }, at) => {
      const rating = ratings[first.length + at] as Rating;
      if (!reaches(rating, 'MEDIUM')) return keys;
      this.#suspects.set(keyOf(passage), rating);
      return [];
    });
    if (harmless.length > 0) this.#harmless.add(harmless);
    const surplus = Math.max(0, this.#suspects.size - MOST_SUSPECTS);
    for (const oldest of this.#suspects.keys().take(surplus)) this.#suspects.delete(oldest);
    return ratings;
  }

  #unrated(passage: Passage, source: Source, waiting?: Set<string>): Portion[] {
    return portionsOf(passage, source, (key) => waiting?.has(key) || this.#harmless.has(key));
  }

  #suspicionOf({ passage }: Portion): Rating | undefined {
    return this.#suspects.get(keyOf(passage));
  }

  async #rate(portion: Portion, turn: TurnContext): Promise<Rating | Gap> {
    const batch = this.#openBatch(portion, turn) ?? this.#gather(turn);
    const position = batch.portions.push(portion) - 1;
    return (await batch.ratings)[position] ?? 'no_answer';
  }

  #openBatch(portion: Portion, { turnId }: TurnContext): Batch | undefined {
    const batch = this.#gathering.get(turnId);
    return batch && fitsOneRequest(passagesOf([...batch.portions, portion])) ? batch : undefined;
  }

  #gather(turn: TurnContext): Batch {
    const { turnId } = turn;
    const portions: Portion[] = [];
    const ratings = sleep(GATHER_MS).then(() => {
      if (this.#gathering.get(turnId)?.portions === portions) this.#gathering.delete(turnId);
      // Whatever went wrong, these passages count as not reviewed.
      return this.rateTogether([], portions, turn).catch(() => []);
    });
    const batch = { portions, ratings };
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
