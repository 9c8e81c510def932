import type { Lane, Timeline } from '../../contract/home-rehearsal.ts';
import type { Played } from '../../link/wire/rehearsal.ts';
import { countOf, type Run } from './play.ts';

const MOST_PARTS = 170;
const PART_SECONDS = [60, 300, 900, 3600, 6 * 3600];

export const ENDINGS = {
  ran: ['finished', 'restarted', 'stopped', 'running'],
  stopped: ['condition', 'dropped'],
  failed: ['error'],
} satisfies Record<keyof Lane['totals'], Run['ended'][]>;

function laneOf(key: string, played: Played, parts: number, partSeconds: number): Lane {
  const countsOf = (endings: Run['ended'][]) => {
    const counts = new Array<number>(parts).fill(0);
    for (const { item, ended, after_seconds } of played.runs) {
      const part = Math.min(parts - 1, Math.floor(after_seconds / partSeconds));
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
  const lane = (played: Played | null) =>
    played && laneOf(key, played, Math.ceil(seconds / part_seconds), part_seconds);
  const start = Date.parse(first.started_at);
  return {
    start: new Date(start).toISOString(),
    end: new Date(start + seconds * 1000).toISOString(),
    time_zone,
    part_seconds,
    before: lane(before),
    after: lane(after),
  };
}
