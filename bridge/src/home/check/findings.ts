import type { Finding } from '../../contract/home-insight.ts';
import { notFound, Refusal } from '../../contract/refusal.ts';
import type { Database } from '../../store/database.ts';
import type { Schema } from '../../store/migrate.ts';
import type { Sources } from '../model/items.ts';
import { brokenReferences, failingAutomations, lowBatteries, unavailableDevices } from './problems.ts';

export const findingsSchema: Schema = {
  feature: 'home_findings',
  migrations: ['CREATE TABLE ignored_findings (id TEXT PRIMARY KEY, kind TEXT NOT NULL, seen_at TEXT NOT NULL) STRICT'],
};

const DAY_MS = 86_400_000;
/** An ignored finding that has been gone this long is news when it comes back, as a battery that was replaced is. */
const FORGET_AFTER_DAYS = 7;

const dayOf = (time: number) => new Date(time).toISOString().slice(0, 10);

/** What an empty chat offers to fix. Worked out when asked for, so an idle Bridge does nothing. */
export class Findings {
  readonly #db: Database;
  readonly #sources: Sources;

  constructor(db: Database, sources: Sources) {
    this.#db = db;
    this.#sources = sources;
  }

  /** Ignored ones included. A kind that cannot be checked costs only itself, and `unchecked` says why. */
  async survey(): Promise<{ found: Finding[]; unchecked: Map<Finding['kind'], string> }> {
    const { home } = this.#sources;
    const snapshot = await home.snapshot();
    const unchecked = new Map<Finding['kind'], string>();
    const check = (kind: Finding['kind'], found: Promise<Finding[]>) =>
      found.catch((error) => {
        if (!(error instanceof Refusal)) throw error;
        unchecked.set(kind, error.message);
        return [];
      });
    const found = await Promise.all([
      check('failing_automation', failingAutomations(home, snapshot)),
      check('broken_reference', brokenReferences(this.#sources, snapshot)),
      check(
        'never_works',
        import('./slips/findings.ts').then(({ slipFindings }) => slipFindings(this.#sources, snapshot)),
      ),
      check(
        'broken_reference',
        import('./cards/findings.ts').then(({ dashboardFindings }) => dashboardFindings(home, snapshot)),
      ),
      check('unavailable_device', unavailableDevices(home, snapshot)),
      lowBatteries(snapshot),
    ]);
    return { found: found.flat(), unchecked };
  }

  async list(now = Date.now()): Promise<Finding[]> {
    if (!this.#sources.home.works('snapshot')) return [];
    const { found, unchecked } = await this.survey();
    const ignored = this.#db.all<Pick<Finding, 'id' | 'kind'> & { seen_at: string }>('SELECT * FROM ignored_findings');
    const present = new Set(found.map(({ id }) => id));
    for (const { id, kind, seen_at } of ignored) {
      if (present.has(id) && seen_at !== dayOf(now)) this.#remember({ id, kind }, now);
      if (present.has(id) || unchecked.has(kind) || seen_at >= dayOf(now - FORGET_AFTER_DAYS * DAY_MS)) continue;
      this.#db.run('DELETE FROM ignored_findings WHERE id = :id', { id });
    }
    const hidden = new Set(ignored.map(({ id }) => id));
    return found.filter(({ id }) => !hidden.has(id));
  }

  async ignore(id: string): Promise<Finding> {
    const finding = (await this.survey()).found.find((each) => each.id === id);
    if (!finding) throw notFound('finding');
    this.#remember(finding, Date.now());
    return finding;
  }

  #remember({ id, kind }: Pick<Finding, 'id' | 'kind'>, now: number): void {
    this.#db.run('REPLACE INTO ignored_findings VALUES (:id, :kind, :day)', { id, kind, day: dayOf(now) });
  }
}
