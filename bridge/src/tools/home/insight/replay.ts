import type { Replay } from '../../../contract/home-insight.ts';
import { Refusal } from '../../../contract/refusal.ts';
import type { Home } from '../../../link/home.ts';
import type { Period } from '../results.ts';
import { type Config, idsIn, isConfig, isTemplate, listed } from './config.ts';
import { CannotReplay, countCrossings, countPattern, countStateChanges, countTimes, type Sample } from './triggers.ts';

const DAYS = 7;

/** A state as `history/history_during_period` abbreviates it. */
interface Row {
  s: string;
  a?: Config;
  lu: number;
}

function triggersOf(config: Config): Config[] {
  return listed(config.triggers ?? config.trigger)
    .filter(isConfig)
    .filter(({ enabled }) => enabled !== false)
    .flatMap((trigger) => (trigger.triggers ? triggersOf(trigger) : [trigger]));
}

/** One period of the home's history, each part fetched once. */
class Past {
  readonly #home: Home;
  readonly #period: Period;
  readonly #rows = new Map<string, Promise<Record<string, Row[]>>>();

  constructor(home: Home, period: Period) {
    this.#home = home;
    this.#period = period;
  }

  async countOf(trigger: Config): Promise<number> {
    const kind = trigger.trigger ?? trigger.platform;
    const { config, states } = await this.#home.snapshot();
    if (isTemplate(trigger.enabled)) throw new CannotReplay('a template decides whether it is on');
    if (kind === 'time') return countTimes(trigger, this.#period, config.time_zone);
    if (kind === 'time_pattern') return countPattern(trigger, this.#period, config.time_zone);
    if (kind !== 'state' && kind !== 'numeric_state') {
      throw new CannotReplay('only state, numeric and time triggers can be');
    }
    let count = 0;
    for (const id of new Set(idsIn(trigger.entity_id))) {
      if (!id.includes('.')) throw new CannotReplay('it does not give an entity id');
      const samples = await this.#samplesOf(id, trigger.attribute);
      // An entity that does not exist never fired it, which is an answer.
      if (samples.length === 0 && states.has(id)) throw new CannotReplay(`${id} has no recorded history`);
      count += (kind === 'state' ? countStateChanges : countCrossings)(trigger, samples, this.#period.end);
    }
    return count;
  }

  async #samplesOf(id: string, attribute: unknown): Promise<Sample[]> {
    const key = `${id} ${!attribute}`;
    const rows =
      this.#rows.get(key) ??
      this.#home.command<Record<string, Row[]>>({
        type: 'history/history_during_period',
        entity_ids: [id],
        start_time: new Date(this.#period.start).toISOString(),
        end_time: new Date(this.#period.end).toISOString(),
        significant_changes_only: false,
        no_attributes: !attribute,
      });
    this.#rows.set(key, rows);
    const samples = ((await rows)[id] ?? []).map(({ s, a, lu }) => ({
      at: lu * 1000,
      value: (attribute ? a?.[String(attribute)] : s || null) ?? null,
    }));
    if (attribute && samples.length > 0 && samples.every(({ value }) => value === null)) {
      throw new CannotReplay(`no ${attribute} is recorded for ${id}`);
    }
    return samples;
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
