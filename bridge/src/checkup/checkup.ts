import type { Audit, AuditEvent } from '../audit/audit.ts';
import type { Log } from '../contract/log.ts';
import { notFound, Refusal } from '../contract/refusal.ts';
import type { CheckResult, CheckupReport } from '../contract/security.ts';
import type { Feed } from '../events/feed.ts';
import { type Check, findingOf, reportOn } from '../feature/check.ts';
import type { Database } from '../store/database.ts';
import type { Schema } from '../store/migrate.ts';

export const checkupSchema: Schema = {
  feature: 'checkup',
  migrations: ['CREATE TABLE checkup_reports (id INTEGER PRIMARY KEY, report TEXT NOT NULL) STRICT'],
};

const MINUTE_MS = 60_000;
const HEALTHY_INTERVAL_MS = 60 * MINUTE_MS;
const FAILING_INTERVAL_MS = 5 * MINUTE_MS;
const LASTING_MS = 15 * MINUTE_MS;
/** A report that says nothing new is stored only this often. */
const UNCHANGED_MS = 24 * 60 * MINUTE_MS;
const KEPT_REPORTS = 30;

const statusesOf = ({ checks }: CheckupReport) => checks.map(({ id, status }) => `${id} ${status}`).join();
const ageOf = ({ at }: CheckupReport) => Date.now() - Date.parse(at);

/** Applies the check's fix, if it offers one now. Says whether it did. */
export async function applyFix(check: Check, audit: Audit | undefined, actor: AuditEvent['actor']): Promise<boolean> {
  const { fix } = await findingOf(check);
  if (!fix) return false;
  await fix();
  audit?.note({ actor, action: 'checkup.fix', subject: check.id });
  return true;
}

interface Parts {
  db: Database;
  feed: Feed;
  audit: Audit;
  log: Pick<Log, 'error'>;
  checks(): Check[];
}

/** Runs the checks on request and in the background, and knows which failures have lasted. */
export class Checkup {
  readonly #parts: Parts;
  readonly #watchers = new Set<(repairs: CheckResult[]) => void>();
  #repairs: CheckResult[] | undefined;
  #lastRun: Promise<unknown> = Promise.resolve();
  #timer: NodeJS.Timeout | undefined;
  #stopped = false;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  start(): void {
    this.#schedule(MINUTE_MS);
  }

  stop(): void {
    this.#stopped = true;
    clearTimeout(this.#timer);
  }

  run(): Promise<CheckupReport> {
    return this.#run(this.#parts.checks());
  }

  async fix(id: string, actor: AuditEvent['actor']): Promise<CheckupReport> {
    const check = this.#parts.checks().find((candidate) => candidate.id === id);
    if (!check) throw notFound('check');
    if (!(await applyFix(check, this.#parts.audit, actor))) {
      throw new Refusal(409, 'nothing_to_fix', 'This check has found nothing that the Bridge can fix by itself.');
    }
    return this.run();
  }

  /** Newest first. */
  reports(): CheckupReport[] {
    const rows = this.#parts.db.all<{ report: string }>('SELECT report FROM checkup_reports ORDER BY id DESC');
    return rows.map(({ report }) => JSON.parse(report));
  }

  /** Tells `watcher` of the lasting failures that a person can fix, once they are known and at each change. */
  watchRepairs(watcher: (repairs: CheckResult[]) => void): () => void {
    if (this.#repairs) watcher(this.#repairs);
    this.#watchers.add(watcher);
    return () => this.#watchers.delete(watcher);
  }

  #schedule(delay: number): void {
    clearTimeout(this.#timer);
    if (!this.#stopped) this.#timer = setTimeout(() => this.#selfAudit(), delay).unref();
  }

  async #selfAudit(): Promise<void> {
    const { audit, log } = this.#parts;
    for (const check of this.#parts.checks().filter(({ housekeeping }) => housekeeping)) {
      await applyFix(check, audit, 'bridge').catch((err) => log.error({ err, check: check.id }, 'Housekeeping failed'));
    }
    const { checks } = await this.#run(this.#parts.checks().filter(({ onRequestOnly }) => !onRequestOnly));
    this.#schedule(checks.some(({ status }) => status === 'fail') ? FAILING_INTERVAL_MS : HEALTHY_INTERVAL_MS);
  }

  /** One at a time, since two sandbox proofs would share a folder. */
  #run(checks: Check[]): Promise<CheckupReport> {
    const run = this.#lastRun.then(async () => {
      const report = await reportOn(checks);
      const watched = report.checks.filter((_, index) => !checks[index]?.onRequestOnly);
      if (!this.#stopped) this.#keep({ ...report, checks: watched });
      return report;
    });
    this.#lastRun = run;
    return run;
  }

  #keep(report: CheckupReport): void {
    const { db, feed, log } = this.#parts;
    try {
      const earlier = this.reports();
      this.#announce(report.checks.filter((result) => this.#needsRepair(result, earlier)));
      const [last] = earlier;
      if (last && statusesOf(last) === statusesOf(report) && ageOf(last) < UNCHANGED_MS) return;
      db.transaction(() => {
        db.run('INSERT INTO checkup_reports (report) VALUES (:report)', { report: JSON.stringify(report) });
        db.run('DELETE FROM checkup_reports WHERE id <= last_insert_rowid() - :kept', { kept: KEPT_REPORTS });
      });
      feed.publish({ type: 'checkup.changed' });
    } catch (err) {
      log.error({ err }, 'A checkup report could not be stored');
    }
  }

  /** Judged from the stored reports, so that a restart neither clears a repair nor delays it. */
  #needsRepair({ id, status }: CheckResult, earlier: CheckupReport[]): boolean {
    if (status !== 'fail' || this.#parts.checks().some((check) => check.id === id && check.beyondRepair)) return false;
    for (const report of earlier) {
      if (!report.checks.some((result) => result.id === id && result.status === 'fail')) return false;
      if (ageOf(report) >= LASTING_MS) return true;
    }
    return false;
  }

  #announce(repairs: CheckResult[]): void {
    if (JSON.stringify(repairs) === JSON.stringify(this.#repairs)) return;
    this.#repairs = repairs;
    for (const watcher of this.#watchers) watcher(repairs);
  }
}
