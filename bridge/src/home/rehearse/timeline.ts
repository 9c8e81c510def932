import type { Lane, Timeline } from '../../contract/home-rehearsal.ts';
import { offsetAt } from '../../figures/clock.ts';
import type { Played } from '../../link/wire/rehearsal.ts';
import { countOf, type Run } from './play.ts';
import { instantAfter } from './words.ts';

const MOST_PARTS = 170;
const PART_SECONDS = [60, 300, 900, 3600, 6 * 3600];

export const ENDINGS = {
  ran: ['finished', 'restarted', 'stopped', 'running'],
  stopped: ['condition', 'dropped'],
  failed: ['error'],
} satisfies Record<keyof Lane['totals'], Run['ended'][]>;

interface Grid {
  start: number;
  parts: number;
  part_seconds: number;
}

function laneOf(key: string, played: Played, { start, parts, part_seconds }: Grid): Lane {
  const countsOf = (endings: Run['ended'][]) => {
    const counts = new Array<number>(parts).fill(0);
    for (const { item, ended, after_seconds } of played.runs) {
      const seconds = (instantAfter(played.started_at, after_seconds) - start) / 1000;
      const part = Math.max(0, Math.min(parts - 1, Math.floor(seconds / part_seconds)));
      if (item === key && endings.includes(ended)) counts[part] = (counts[part] ?? 0) + 1;
    }
    return counts;
  };
  const each = <Value>(of: (endings: Run['ended'][]) => Value) => ({
    ran: of(ENDINGS.ran),
    stopped: of(ENDINGS.stopped),
    failed: of(ENDINGS.failed),
  });
  return { ...each(countsOf), totals: each((endings) => countOf(played, key, endings)) };
}

/** Null if neither version was ever set off. */
export function timelineOf(
  key: string,
  before: Played | null,
  after: Played | null,
  time_zone: string,
): Timeline | null {
  const sides = [before, after].filter((played) => played !== null);
  const first = sides.find((played) => countOf(played, key) > 0);
  if (!first) return null;
  const seconds = Math.max(1, ...sides.map((played) => played.seconds));
  const part_seconds = PART_SECONDS.find((size) => seconds / size <= MOST_PARTS) ?? seconds;
  const began = Date.parse(first.started_at);
  // Parts begin at round times of the home's clock, so that each lies within one day.
  const start = began - ((began + offsetAt(began, time_zone)) % (part_seconds * 1000));
  const end = began + seconds * 1000;
  const parts = Math.ceil((end - start) / 1000 / part_seconds);
  const lane = (played: Played | null) => played && laneOf(key, played, { start, parts, part_seconds });
  return {
    start: new Date(start).toISOString(),
    end: new Date(end).toISOString(),
    time_zone,
    part_seconds,
    before: lane(before),
    after: lane(after),
  };
}
