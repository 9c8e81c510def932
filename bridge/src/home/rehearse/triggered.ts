// How often triggers matched, whatever became of the runs.
import type { Replay } from '../../contract/home-insight.ts';
import { Refusal } from '../../contract/refusal.ts';
import type { Home } from '../../link/home.ts';
import type { Played } from '../../link/wire/rehearsal.ts';
import type { Config } from '../model/config.ts';
import { hasPast } from './batch.ts';
import { alone, type Cast, type Player } from './cast.ts';
import { altersCourse, gapsFor, gapsTold } from './gaps.ts';
import { countOf, lastWeek, play } from './play.ts';

const DAYS = 7;

export const NO_RECORD = 'What triggers it is not recorded, so it could not be tried against the past.';

export const untold = (why: string): Replay => ({ days: DAYS, before: null, after: null, skipped: [why] });

export function replayOf(player: Player, old: Played | null, fresh: Played, cast: Cast): Replay {
  const count = (played: Played | null) => {
    if (!played || played.seconds <= 0) return null;
    const matches = countOf(played, player.key);
    return matches === 0 && gapsFor(player, played, cast).some(altersCourse) ? null : matches;
  };
  const { before, after } = player.item;
  const skipped = gapsTold(gapsFor(player, fresh, cast), cast);
  return { days: DAYS, before: count(before && old), after: count(after && fresh), skipped };
}

/** For one of the home's automations, as it is loaded. */
export async function triggeredLastWeek(home: Home, entity_id: string, config: Config): Promise<Replay> {
  const ref = String(config.id ?? entity_id);
  const item = {
    kind: 'automation',
    ref,
    entity_id,
    name: String(config.alias ?? entity_id),
    before: config,
    after: config,
  };
  if (!hasPast(item)) return untold(NO_RECORD);
  const cast = alone(item, await home.snapshot());
  try {
    const [version] = await play(home, cast, { sides: ['after'], scenarios: [], past: lastWeek() });
    const [player] = cast.subjects;
    return player && version?.past ? replayOf(player, null, version.past, cast) : untold(NO_RECORD);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return untold(error.message);
  }
}
