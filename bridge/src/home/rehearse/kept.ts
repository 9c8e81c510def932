// Scenarios that stay with their item. Each change stores the whole set, so whichever change is in place has the say.
import type { Scenario } from '../../contract/home-scenarios.ts';
import type { HomeSnapshot } from '../../link/home.ts';
import type { Database } from '../../store/database.ts';
import type { Config } from '../model/config.ts';
import { entitiesWrittenIn } from '../model/entities.ts';
import { renamedConfig } from '../model/renames.ts';

export interface Kept {
  scenario: Scenario;
  /** For each entity that it names: its id in the registry, which a rename leaves alone, or null if it has none. */
  pins: Record<string, string | null>;
}

/** What stays with one item of a change, once that is applied. */
export interface Keeping {
  place: number;
  item: string;
  scenarios: Kept[];
}

/** The best name first. Home Assistant's editor may give an id to an item that was known by its alias. */
export function addressesOf(kind: string, ref: string, config: Config): string[] {
  const name = config.alias ?? config.name;
  const byName =
    typeof name === 'string' && (kind === 'automation' || kind === 'scene') ? [`${kind} named ${name}`] : [];
  const byRef = `${kind} ${config.id ?? ref}`;
  return ref.startsWith('@') && config.id == null ? [...byName, byRef] : [byRef, ...byName];
}

export function pinned({ scenario, pins }: Kept, snapshot: HomeSnapshot): Kept {
  const present = entitiesWrittenIn(scenario, snapshot).map((id) => [
    id,
    pins[id] ?? snapshot.entities.get(id)?.id ?? null,
  ]);
  return { scenario, pins: { ...pins, ...Object.fromEntries(present) } };
}

/** In the entity ids of today. Nothing if one of its entities is gone or hidden. */
export function current({ scenario, pins }: Kept, { states, entities }: HomeSnapshot): Scenario | undefined {
  const renames = new Map<string, string>();
  for (const [id, pin] of Object.entries(pins)) {
    if (pin !== null && entities.get(id)?.id === pin) continue;
    const now = entities.values().find((entry) => entry.id === pin)?.entity_id;
    if (now) renames.set(id, now);
    else if (!states.has(id)) return undefined;
  }
  return renamedConfig(scenario, renames) as Scenario;
}

export class KeptScenarios {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** An Undo that spares a later edit leaves that item in place, so the item's own side decides. */
  of(addresses: string[]): Kept[] {
    const sql = `SELECT scenarios FROM home_scenarios AS kept JOIN home_changes AS change ON change.id = change_id
      WHERE item = :item
        AND coalesce(progress ->> ('$[' || place || '].at'), iif(status = 'applied', 'after', 'before')) = 'after'
      ORDER BY kept.seq DESC LIMIT 1`;
    const [row] = addresses.flatMap((item) => this.#db.get<{ scenarios: string }>(sql, { item }) ?? []);
    return JSON.parse(row?.scenarios ?? '[]');
  }

  store(changeId: string, keepings: Keeping[]): void {
    const sql =
      'INSERT INTO home_scenarios (change_id, place, item, scenarios) VALUES (:changeId, :place, :item, :scenarios)';
    for (const { scenarios, ...row } of keepings) {
      this.#db.run(sql, { ...row, changeId, scenarios: JSON.stringify(scenarios) });
    }
  }

  /** An entity that came with its scenario had no place in the registry then. Call this before one may be renamed. */
  pinAgain(oldIds: string[], snapshot: HomeSnapshot): void {
    const sql = 'SELECT seq, scenarios FROM home_scenarios WHERE instr(scenarios, :id)';
    for (const id of oldIds) {
      for (const { seq, scenarios: old } of this.#db.all<{ seq: number; scenarios: string }>(sql, { id })) {
        const scenarios = JSON.stringify(JSON.parse(old).map((kept: Kept) => pinned(kept, snapshot)));
        if (scenarios !== old)
          this.#db.run('UPDATE home_scenarios SET scenarios = :scenarios WHERE seq = :seq', { seq, scenarios });
      }
    }
  }
}
