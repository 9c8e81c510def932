import type { Replay } from '../../contract/home-insight.ts';
import { Refusal } from '../../contract/refusal.ts';
import type { Period } from '../../figures/periods.ts';
import type { Home } from '../../link/home.ts';
import { type Config, idsIn, isConfig, isTemplate, listed } from '../model/config.ts';
import { historiesOf, type Pieces } from '../recorded.ts';
import { CannotReplay, countCrossings, countPattern, countStateChanges, countTimes } from './triggers.ts';

const DAYS = 7;

function triggersOf(config: Config): Config[] {
  return listed(config.triggers ?? config.trigger)
    .filter(isConfig)
    .filter(({ enabled }) => enabled !== false)
    .flatMap((trigger) => (trigger.triggers ? triggersOf(trigger) : [trigger]));
}

/** Passes an entity's samples on, and throws at their end if they said nothing. */
async function* checked(pieces: Pieces, id: string, attribute: string | undefined, exists: boolean) {
  let [hasRows, hasValue] = [false, false];
  for await (const samples of pieces) {
    hasRows ||= samples.length > 0;
    hasValue ||= samples.some(({ value }) => value !== null);
    yield attribute ? samples : samples.map(({ at, value }) => ({ at, value: value || null }));
  }
  // An entity that does not exist never fired it, which is an answer.
  if (!hasRows && exists) throw new CannotReplay(`${id} has no recorded history`);
  if (hasRows && !hasValue) throw new CannotReplay(`no ${attribute} is recorded for ${id}`);
}

/** One period of the home's history, against which each trigger is counted once. */
class Past {
  readonly #home: Home;
  readonly #period: Period;
  readonly #counts = new Map<string, Promise<number>>();

  constructor(home: Home, period: Period) {
    this.#home = home;
    this.#period = period;
  }

  countOf(trigger: Config): Promise<number> {
    const key = JSON.stringify(trigger);
    const count = this.#counts.get(key) ?? this.#count(trigger);
    this.#counts.set(key, count);
    return count;
  }

  async #count(trigger: Config): Promise<number> {
    const kind = trigger.trigger ?? trigger.platform;
    const { config, states } = await this.#home.snapshot();
    if (isTemplate(trigger.enabled)) throw new CannotReplay('a template decides whether it is on');
    if (kind === 'time') return countTimes(trigger, this.#period, config.time_zone);
    if (kind === 'time_pattern') return countPattern(trigger, this.#period, config.time_zone);
    if (kind !== 'state' && kind !== 'numeric_state') {
      throw new CannotReplay('only state, numeric and time triggers can be');
    }
    const ids = [...new Set(idsIn(trigger.entity_id))];
    if (ids.some((id) => !id.includes('.'))) throw new CannotReplay('it does not give an entity id');
    const attribute = trigger.attribute ? String(trigger.attribute) : undefined;
    let count = 0;
    for await (const { id, pieces } of historiesOf(this.#home, ids, this.#period, { attribute })) {
      const samples = checked(pieces, id, attribute, states.has(id));
      count += await (kind === 'state' ? countStateChanges : countCrossings)(trigger, samples, this.#period.end);
    }
    return count;
  }
}

/** How often the old and the new triggers of an automation match last week's history. Null stands for no version. */
export async function replay(home: Home, oldConfig: unknown, newConfig: unknown): Promise<Replay> {
  const end = Date.now();
  const past = new Past(home, { start: end - DAYS * 86_400_000, end });
  const skipped = new Set<string>();

  async function total(config: unknown): Promise<number | null> {
    if (!isConfig(config)) return null;
    if (config.use_blueprint) skipped.add('Triggers that come from a blueprint were not replayed.');
    let sum: number | null = null;
    for (const trigger of triggersOf(config)) {
      try {
        const count = await past.countOf(trigger);
        sum = (sum ?? 0) + count;
      } catch (error) {
        if (!(error instanceof CannotReplay || error instanceof Refusal)) throw error;
        const kind = String(trigger.trigger ?? trigger.platform).replaceAll('_', ' ');
        skipped.add(`The ${kind} trigger was not replayed: ${error.message.replace(/\.$/, '')}.`);
      }
    }
    if (sum !== null && listed(config.conditions ?? config.condition).length > 0) {
      skipped.add('Conditions were not checked, so it may have run less often than it was triggered.');
    }
    return sum;
  }

  return { days: DAYS, before: await total(oldConfig), after: await total(newConfig), skipped: [...skipped] };
}
