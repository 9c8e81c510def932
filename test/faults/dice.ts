import { hash } from 'node:crypto';

/** Seeded choices. Each name has a sequence of its own, so one actor's pace does not change another's choices. */
export class Dice {
  readonly #name: string;
  #throws = 0;

  constructor(name: string) {
    this.#name = name;
  }

  for(name: string | number): Dice {
    return new Dice(`${this.#name}/${name}`);
  }

  below(limit: number): number {
    return hash('sha256', `${this.#name} ${this.#throws++}`, 'buffer').readUInt32BE() % limit;
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.below(choices.length)] as T;
  }

  shuffled<T>(items: T[]): T[] {
    const left = [...items];
    return items.flatMap(() => left.splice(this.below(left.length), 1));
  }
}
