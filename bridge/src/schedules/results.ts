import type { Audit } from '../audit/audit.ts';
import type { Problem } from '../contract/common.ts';
import type { Log } from '../contract/log.ts';
import type { SkipReason } from '../contract/schedules.ts';
import type { Phones } from '../phones/phones.ts';
import { redact } from '../secrets/redact.ts';
import type { History, RunEnd, StoredRun } from './history.ts';
import type { ScheduleStore, StoredSchedule } from './store.ts';

/** An occurrence that is later than this was missed. */
export const LATE_MS = 5 * 60_000;
const MAX_FAILURES = 3;
const HEADLINE_LENGTH = 160;
/** Skips that go on until somebody acts, or for days. */
const LASTING_SKIPS: string[] = ['signed_out', 'usage_limit', 'sandbox', 'provider_unreachable'] satisfies SkipReason[];

export const NOTHING_TO_REPORT = 'Nothing to report';

export const skipped = (code: SkipReason, message: string): RunEnd & { problem: Problem } => ({
  status: 'skipped',
  problem: { code, message },
});

export const missed = (missed_until: string | null): RunEnd => ({
  ...skipped('misfire', 'Home Assistant or the Bridge was not running at the time.'),
  missed_until,
});

/** The first line that says something, without its Markdown. */
export function headlineOf(answer: string): string | null {
  const line = /^(?! *```).*[\p{L}\p{N}].*$/mu.exec(answer)?.[0].slice(0, 10 * HEADLINE_LENGTH);
  if (!line) return null;
  const plain = line.replace(/^\s*(?:#+|[-*>])\s+/, '').replace(/!?\[([^\]]*)\]\([^)]*\)|\*\*|`|\p{Cc}/gu, '$1');
  const characters = [...redact(plain.trim())];
  return characters.slice(0, HEADLINE_LENGTH).join('') + (characters.length > HEADLINE_LENGTH ? '…' : '');
}

const isQuiet = ({ headline }: RunEnd) =>
  !headline || headline.replace(/^[*_]|[.!*_]+$/g, '').toLowerCase() === NOTHING_TO_REPORT.toLowerCase();

export interface ResultParts {
  audit: Audit;
  log: Log;
  phones: Phones;
  store: ScheduleStore;
  history: History;
}

/** Ends runs: counts failures, pauses what keeps failing, and tells the inbox and the chosen phone. */
export class Results {
  readonly #parts: ResultParts;

  constructor(parts: ResultParts) {
    this.#parts = parts;
  }

  record(id: string, end: RunEnd): void {
    const { store, history, phones, log } = this.#parts;
    const run = history.get(id);
    const schedule = store.get(run.schedule_id);
    const { name, notify } = schedule.choices;
    const pauseNews = this.#countFailure(schedule, end);
    const news = pauseNews ?? this.#newsOf(schedule, run, end);
    history.end(id, end, news && `${name}: ${news}`);
    if (!news || !notify || (notify.when === 'failure' && end.status === 'completed')) return;
    const screen = run.chat_id && !pauseNews ? `chat/${run.chat_id}` : 'inbox';
    phones
      .notify(notify.phone, { title: name, message: news, screen })
      .catch((err: unknown) => log.warn({ err, schedule: schedule.id }, "A schedule's result did not reach its phone"));
  }

  /** Says so if that pauses the schedule. */
  #countFailure(schedule: StoredSchedule, { status, problem }: RunEnd): string | undefined {
    const { store, audit } = this.#parts;
    if (status === 'completed' && schedule.failures > 0) store.save({ ...schedule, failures: 0 });
    if ((status !== 'failed' && status !== 'blocked') || schedule.paused) return undefined;
    const failures = schedule.failures + 1;
    const isTarget = problem?.code.startsWith('target_');
    if (!isTarget && failures < MAX_FAILURES) {
      store.save({ ...schedule, failures });
      return undefined;
    }
    store.pause({ ...schedule, failures: 0 }, isTarget ? 'target' : 'failures');
    audit.note({ actor: 'bridge', action: 'schedule.pause', subject: schedule.choices.name, outcome: problem?.code });
    return `Paused${isTarget ? '' : ` after ${MAX_FAILURES} failures in a row`}. ${problem?.message}`;
  }

  #newsOf({ choices }: StoredSchedule, run: StoredRun, end: RunEnd): string | null {
    const { status, problem, headline } = end;
    if (status === 'stopped') return null;
    if (status === 'completed') {
      return choices.notify?.when === 'report' && isQuiet(end) ? null : (headline ?? 'Finished.');
    }
    if (status !== 'skipped') return `Failed. ${problem?.message}`;
    const { rrule, every_minutes } = choices.timing;
    const lostForGood = !rrule && !every_minutes && run.trigger !== 'manual' && problem?.code !== 'condition';
    const [previous] = this.#parts.history.page(run.schedule_id, { limit: 1, cursor: String(run.position) }).items;
    const begins = LASTING_SKIPS.includes(problem?.code ?? '') && previous?.problem?.code !== problem?.code;
    return lostForGood || begins ? `Skipped. ${problem?.message}` : null;
  }
}
