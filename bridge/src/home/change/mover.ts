import { Refusal } from '../../contract/refusal.ts';
import { kindOf } from './kinds/index.ts';
import type { Kind, Reach } from './kinds/kind.ts';
import type { Move, Side, Standing, Step } from './steps.ts';

/** Moves that are made together or not at all. */
export interface Round {
  moves: Move[];
  note(): Promise<unknown[]>;
  apply(moves: Move[]): Promise<void>;
  confirm(moves: Move[], mustWork: boolean): Promise<string[]>;
}

/** Carries steps out, each by its kind. */
export class Mover {
  readonly #reach: Reach;
  readonly #kindOf: (step: Step) => Kind;

  constructor(reach: Reach, kinds: (step: Step) => Kind = kindOf) {
    this.#reach = reach;
    this.#kindOf = kinds;
  }

  async standings(steps: Step[], expected: Side): Promise<Standing[]> {
    const found = new Map<Step, Standing | undefined>();
    for (const [kind, alike] of Map.groupBy(steps, this.#kindOf)) {
      const standings = await kind.compare(alike, expected, this.#reach);
      for (const [at, step] of alike.entries()) found.set(step, standings[at]);
    }
    return steps.map((step) => found.get(step) ?? 'changed');
  }

  async overtaken(steps: Step[]): Promise<Set<Step>> {
    const found: Step[] = [];
    for (const [kind, alike] of Map.groupBy(steps, this.#kindOf)) {
      const answers = await kind.overtaken?.(alike, this.#reach);
      found.push(...alike.filter((_, at) => answers?.[at]));
    }
    return new Set(found);
  }

  /** Makes what has moved outlast a crash of Home Assistant. Only a lost link is an error: it saves by itself later. */
  async flush(): Promise<void> {
    await this.#reach.home.operation('stores_flush', {}).catch((error) => {
      if (!(error instanceof Refusal) || error.status > 502) throw error;
    });
  }

  /** Call before a batch moves. True if there is something new to keep. What an interrupted run noted stands. */
  async noteValues(moves: Move[]): Promise<boolean> {
    let isNew = false;
    for (const move of moves) {
      const helpers = move.values ? [] : (this.#kindOf(move.step).helpersOf?.(move.step) ?? []);
      if (helpers.length === 0) continue;
      move.values = await this.#reach.home.operation('values_note', { helpers, earlier: move.valuesSeen ?? null });
      isNew = true;
    }
    return isNew;
  }

  /** Call once a batch has loaded. Each helper that nobody has set since gets back the value that it had on this side. */
  async settleValues(moves: Move[]): Promise<void> {
    for (const move of moves) {
      if (move.values) move.values = await this.#reach.home.operation('values_settle', { noted: move.values });
    }
  }

  isShared(step: Step): boolean {
    return this.#kindOf(step).isShared === true;
  }

  /** Whether a step can leave a side with no harm to anybody's later edit. */
  canLeave(side: Side, step: Step, standing: Standing | undefined): boolean {
    return standing === side || (standing === 'after' && this.isShared(step));
  }

  rounds(moves: Move[]): Round[] {
    const groups: { kind: Kind; moves: Move[] }[] = [];
    for (const move of moves) {
      const [kind, last] = [this.#kindOf(move.step), groups.at(-1)];
      if (kind.isAtomic && last?.kind === kind) last.moves.push(move);
      else groups.push({ kind, moves: [move] });
    }
    const after = (at: number) => groups.slice(at + 1).flatMap(({ moves }) => moves);
    return groups.map(({ kind, moves }, at) => ({
      moves,
      note: async () => (await kind.note?.(moves, this.#reach)) ?? [],
      apply: (some) => kind.apply(some, this.#reach, after(at)),
      confirm: async (some, mustWork) => (await kind.confirm?.(some, mustWork, this.#reach, after(at))) ?? [],
    }));
  }

  /** The step with the move's start replaced by whatever has been written there since. */
  async overwrite({ step, to }: Move, standing: Standing): Promise<Step | undefined> {
    const kind = this.#kindOf(step);
    if (to === 'after') return kind.overwrite(step, standing, this.#reach);
    const over = await kind.overwrite(kind.turned(step), standing === 'before' ? 'after' : standing, this.#reach);
    return over && kind.turned(over);
  }
}
