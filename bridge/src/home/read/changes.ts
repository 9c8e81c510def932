import type { Pieces, Sample } from '../recorded.ts';

const ROWS_IN_A_PIECE = 250;

/** Each value as text, without the rows that repeat it. */
export async function* changesIn(pieces: Pieces): AsyncGenerator<Sample<string>[]> {
  let last: string | undefined;
  for await (const samples of pieces) {
    const changes: Sample<string>[] = [];
    for (const { at, value: given } of samples) {
      const value = typeof given === 'string' ? given : given == null ? 'unknown' : JSON.stringify(given);
      if (value !== last) changes.push({ at, value });
      last = value;
    }
    if (changes.length) yield changes;
  }
}

/** The changes of several entities in order of time, holding one piece of each. */
export async function* inOrder(histories: AsyncIterable<{ id: string; pieces: Pieces }>) {
  const heads = await Array.fromAsync(histories, ({ id, pieces }) => ({
    id,
    rest: changesIn(pieces),
    samples: [] as Sample<string>[],
    index: 0,
  }));
  let rows: (Sample<string> & { id: string })[] = [];
  for (;;) {
    let earliest: (typeof heads)[number] | undefined;
    let next: Sample<string> | undefined;
    for (const head of heads) {
      if (head.index === head.samples.length) {
        // Whoever reads may have enough already.
        if (rows.length) yield rows;
        rows = [];
        const { value } = await head.rest.next();
        Object.assign(head, value ? { samples: value, index: 0 } : { samples: [], index: -1 });
      }
      const sample = head.samples[head.index];
      if (sample && sample.at < (next?.at ?? Infinity)) [earliest, next] = [head, sample];
    }
    if (!earliest || !next) return;
    earliest.index++;
    if (rows.push({ id: earliest.id, at: next.at, value: next.value }) === ROWS_IN_A_PIECE) {
      yield rows;
      rows = [];
    }
  }
}
