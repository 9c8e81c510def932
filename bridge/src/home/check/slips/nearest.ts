import { fold } from '../../read/words.ts';

const LONGEST = 80;

export const bare = (text: string) => fold(text).replaceAll(' ', '') || text;

/** Edits between two texts. Two letters that changed places count as one. */
function distance(one: string, other: string): number {
  let [older, last]: number[][] = [[], Array.from({ length: other.length + 1 }, (_, at) => at)];
  for (let row = 1; row <= one.length; row++) {
    const costs = [row];
    const cost = (from: number[] | undefined, at: number) => from?.[at] ?? Infinity;
    for (let at = 1; at <= other.length; at++) {
      const isSwap = one[row - 1] === other[at - 2] && one[row - 2] === other[at - 1];
      const change = cost(last, at - 1) + Number(one[row - 1] !== other[at - 1]);
      costs.push(
        Math.min(change, cost(last, at) + 1, cost(costs, at - 1) + 1, isSwap ? cost(older, at - 2) + 1 : change),
      );
    }
    [older, last] = [last, costs];
  }
  return last?.at(-1) ?? 0;
}

/** The choice that is most like a text, if enough of it is alike. One that holds the other counts as half, or more if it goes on from the text. */
export function nearest(text: string, choices: Iterable<string>, least = 0.49): string | undefined {
  const given = bare(text).slice(0, LONGEST);
  let best: { choice?: string; likeness: number } = { likeness: least };
  for (const choice of choices) {
    const other = bare(choice).slice(0, LONGEST);
    const isPart = Math.min(given.length, other.length) > 3 && (given.includes(other) || other.includes(given));
    const share = isPart ? (other.startsWith(given) ? 0.69 : 0.5) : 0;
    const likeness = Math.max(1 - distance(given, other) / Math.max(given.length, other.length), share);
    if (likeness > best.likeness) best = { choice, likeness };
  }
  return best.choice;
}

/** The choice that a text can only have meant. A plural, or another number or letter at the end, may well be a thing of its own. */
export function misspelt(text: string, choices: string[]): string | undefined {
  const given = bare(text);
  const digits = (each: string) => each.replace(/\D/g, '');
  const singular = (each: string) => each.replace(/(?<!s)s$/, '');
  const isTypo = (other: string) =>
    Math.min(given.length, other.length) > 4 &&
    Math.abs(given.length - other.length) < 2 &&
    given.length < LONGEST &&
    digits(given) === digits(other) &&
    !/[ _]\w$/.test(text) &&
    singular(given) !== singular(other) &&
    distance(given, other) === 1;
  return choices.find((choice) => bare(choice) === given) ?? choices.find((choice) => isTypo(bare(choice)));
}
