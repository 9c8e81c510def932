// Recorded states, in pieces of bounded size. A piece is asked for only when the one before has been used.

import type { Period } from '../figures/periods.ts';
import type { Home } from '../link/home.ts';
import type { Result } from '../link/wire/requests.ts';

export const HISTORY = 'history';
const ENTITIES_AT_ONCE = 100;

/** A state or an attribute from a moment on. The first one of a series is where things stood, and no change. */
export interface Sample<Value = unknown> {
  at: number;
  value: Value;
}

/** Samples in order. It can be read once. */
export type Pieces<Value = unknown> = AsyncIterable<Sample<Value>[]> | Iterable<Sample<Value>[]>;

type Piece = Result<typeof HISTORY>[number];

interface Choices {
  attribute?: string | undefined;
  signal?: AbortSignal;
}

/** Each entity with all its rows, even those in which only another attribute changed. */
export async function* historiesOf(home: Home, ids: string[], period: Period, { attribute, signal }: Choices = {}) {
  function read(entity_ids: string[], after?: number[]) {
    signal?.throwIfAborted();
    return home.operation(HISTORY, { entity_ids, ...period, attribute: attribute || undefined, after });
  }
  async function* from(id: string, piece: Piece | undefined): AsyncGenerator<Sample[]> {
    while (piece) {
      const { times, values, after } = piece;
      yield times.map((at, index) => ({ at, value: values[index] }));
      [piece] = after ? await read([id], after) : [];
    }
  }
  for (let done = 0; done < ids.length; done += ENTITIES_AT_ONCE) {
    const some = ids.slice(done, done + ENTITIES_AT_ONCE);
    const firsts = await read(some);
    for (const id of some) yield { id, pieces: from(id, firsts.shift()) };
  }
}
