// A trace says which entities a template read, but not their states. The home's record has those.
import { setTimeout as sleep } from 'node:timers/promises';
import { Refusal } from '../../../contract/refusal.ts';
import type { Home, HomeSnapshot } from '../../../link/home.ts';
import { HISTORY } from '../../recorded.ts';
import type { Step } from './steps.ts';
import { textsIn } from './variables.ts';

const MAX_ENTITIES = 12;
const MAX_ATTRIBUTES = 3;
/** The recorder saves every five seconds, unless it is told otherwise. */
const RECORDER_LAG_MS = 7000;
const RETRY_MS = 500;
const NOT_RECORDED = '[not recorded]';

type State = NonNullable<ReturnType<HomeSnapshot['states']['get']>>;

/** With its microseconds, since a run may read a state and change it within one millisecond. */
const instantOf = (time: string) => Date.parse(time) + Number(`0.${/\.\d{3}(\d+)/.exec(time)?.[1] ?? 0}`);

async function recordedAt(home: Home, state: State, at: number, attribute: string | undefined): Promise<unknown> {
  const changed = instantOf(state.last_updated);
  const asked = { entity_ids: [state.entity_id], start: at, end: changed + 1, attribute };
  while (true) {
    const [{ times = [], values = [] } = {}] = await home.operation(HISTORY, asked);
    // Only a later row proves that the recorder has caught up, and still follows this entity.
    const later = times.findIndex((time) => time > at + 0.0005);
    if (later >= 0) return values[later - 1] ?? NOT_RECORDED;
    if (Math.abs(Date.now() - changed) > RECORDER_LAG_MS) return NOT_RECORDED;
    await sleep(RETRY_MS);
  }
}

async function valueAt(home: Home, state: State, at: number, attribute?: string): Promise<unknown> {
  if (instantOf(state.last_updated) <= at) return attribute ? state.attributes[attribute] : state.state;
  if (!attribute && instantOf(state.last_changed) <= at) return state.state;
  return recordedAt(home, state, at, attribute).catch((error) => {
    if (!(error instanceof Refusal)) throw error;
    return NOT_RECORDED;
  });
}

/** The states that a step read, and the attributes of those that it names, as they were when it began. */
export async function statesReadBy(home: Home, { states }: HomeSnapshot, { config, result, timestamp }: Step) {
  const text = textsIn(config).join('\n');
  const words = new Set(text.match(/\w+/g));
  // Home Assistant lists none for a wait, or for a template that failed.
  const ids: string[] = Array.isArray(result?.entities)
    ? result.entities.toSorted()
    : [...new Set(text.match(/(?<!\w)(?!states\.)\w+\.\w+/g))].filter((id) => states.has(id));
  const at = instantOf(timestamp);
  const reading = ids.slice(0, MAX_ENTITIES).flatMap((id): Promise<unknown[]>[] => {
    const state = states.get(id);
    if (!state) return [Promise.resolve([id, '[no such entity now]'])];
    const attributes = Object.keys(state.attributes).filter((name) => words.has(name));
    return [undefined, ...attributes.slice(0, MAX_ATTRIBUTES)].map(async (attribute) => [
      attribute ? `${id}.${attribute}` : id,
      await valueAt(home, state, at, attribute),
    ]);
  });
  const more = ids.length - MAX_ENTITIES;
  return { ...Object.fromEntries(await Promise.all(reading)), ...(more > 0 && { cut: `${more} more entities` }) };
}
