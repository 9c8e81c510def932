// Home Assistant answers "success" for an unavailable light too, so only the states say what happened.
import { setTimeout as pause } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import type { Home, HomeSnapshot } from '../../link/home.ts';
import { domainOf } from '../model/config.ts';
import { membersOf } from '../model/entities.ts';
import type { ResolvedCall } from './targets.ts';

/** Between looks. A radio device takes a moment to report back. */
const PAUSES_MS = [100, 200, 400, 800, 1500];

const STATE_AFTER = new Map([
  ['turn_on', 'on'],
  ['turn_off', 'off'],
  ['lock', 'locked'],
  ['unlock', 'unlocked'],
  ['open_cover', 'open'],
  ['close_cover', 'closed'],
  ['open_valve', 'open'],
  ['close_valve', 'closed'],
  ['alarm_disarm', 'disarmed'],
  ['alarm_arm_home', 'armed_home'],
  ['alarm_arm_away', 'armed_away'],
  ['alarm_arm_night', 'armed_night'],
  ['alarm_arm_vacation', 'armed_vacation'],
  ['media_play', 'playing'],
  ['media_pause', 'paused'],
]);
/** The state of the others is a mode or a time, or is over at once. */
const ON_OFF = new Set(['light', 'switch', 'fan', 'input_boolean', 'automation', 'humidifier', 'siren', 'remote']);
const UNDER_WAY = new Set(['opening', 'closing', 'locking', 'unlocking', 'arming', 'disarming']);

type Outcome = 'changed' | 'already_so' | 'no_change_seen' | 'under_way' | 'not_reached' | 'unavailable';

interface Effect {
  entity_id: string;
  outcome: Outcome;
  before: string | undefined;
  after: string | undefined;
  /** Those that changed, as they are now. */
  attributes?: Record<string, unknown>;
}

function wantedOf(id: string, { action, entities, isPlain, data }: ResolvedCall): string | undefined {
  const wanted = STATE_AFTER.get(action.slice(action.indexOf('.') + 1));
  if (!isPlain || entities.some((each) => domainOf(each) === 'scene' && each !== id)) return undefined;
  // Turning on at no brightness or speed is turning off.
  if (
    wanted === 'on' &&
    Object.entries(data).some(([key, value]) => /^(bright|percent)/.test(key) && Number(value) <= 0)
  ) {
    return undefined;
  }
  return (wanted === 'on' || wanted === 'off') && !ON_OFF.has(domainOf(id)) ? undefined : wanted;
}

function effectOn(id: string, call: ResolvedCall, old: HomeSnapshot, now: HomeSnapshot): Effect {
  const [before, after] = [old.states.get(id), now.states.get(id)];
  const changed = Object.entries(after?.attributes ?? {}).filter(
    ([key, value]) => !isDeepStrictEqual(before?.attributes[key], value),
  );
  const wanted = call.named.includes(id) ? undefined : wantedOf(id, call);
  function outcome(): Outcome {
    if (!after || after.state === 'unavailable') return 'unavailable';
    if (UNDER_WAY.has(after.state)) return 'under_way';
    if (wanted && after.state !== wanted) return 'not_reached';
    if (before?.state !== after.state || changed.length > 0) return 'changed';
    return wanted && Object.keys(call.data).length === 0 ? 'already_so' : 'no_change_seen';
  }
  const effect = { entity_id: id, outcome: outcome(), before: before?.state, after: after?.state };
  return changed.length > 0 ? { ...effect, attributes: Object.fromEntries(changed) } : effect;
}

export const hasFailed = ({ outcome }: Effect) => outcome === 'unavailable' || outcome === 'not_reached';

/** How each entity of a call stands, failures first, once all have settled or `patience` allows no more looks. */
export async function readBack(home: Home, call: ResolvedCall, old: HomeSnapshot, patience: AbortSignal) {
  const direct = [...call.entities, ...(call.script ? [call.script] : [])];
  const ids = [...new Set([...direct, ...direct.flatMap((id) => membersOf(id, old)), ...call.named])];
  const isAwaited = ({ entity_id, outcome }: Effect) =>
    outcome === 'not_reached' ||
    outcome === 'under_way' ||
    (outcome === 'no_change_seen' && direct.includes(entity_id));

  for (let look = 0; ; look++) {
    const now = ids.length > 0 ? await home.snapshot() : old;
    const effects = ids.map((id) => effectOn(id, call, old, now));
    if (look === PAUSES_MS.length || patience.aborted || !effects.some(isAwaited)) {
      return effects.sort((one, other) => Number(hasFailed(other)) - Number(hasFailed(one)));
    }
    await pause(PAUSES_MS[look]);
  }
}
