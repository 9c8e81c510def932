import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { Audit } from '../audit/audit.ts';
import type { Actor } from '../contract/actor.ts';
import { Refusal } from '../contract/refusal.ts';
import type { NewSchedule, Schedule, SchedulePatch, Timing, TimingInput } from '../contract/schedules.ts';
import type { Catalogue } from '../gate/catalogue.ts';
import type { Grants } from '../gate/grants.ts';
import type { Home } from '../link/home.ts';
import type { Hold } from '../store/restore.ts';
import { holds } from './condition.ts';
import type { History } from './history.ts';
import type { Launcher } from './launcher.ts';
import { isClockUnset } from './rewind.ts';
import { type ScheduleStore, type StoredSchedule, timestampOf } from './store.ts';
import { markOf, type TargetParts, targetRefusal } from './targets.ts';
import { nextTime, settle } from './time/timing.ts';
import { inWords } from './time/words.ts';

const MAX_SCHEDULES = 100;

export interface ScheduleParts extends TargetParts {
  audit: Audit;
  catalogue: Catalogue;
  grants: Grants;
  home: Home;
  store: ScheduleStore;
  history: History;
  launcher: Launcher;
}

const upcoming = (timing: Timing, now = Date.now()) => timestampOf(nextTime(timing, now));

/** What an administrator does to schedules. */
export class Schedules {
  readonly #parts: ScheduleParts;

  constructor(parts: ScheduleParts) {
    this.#parts = parts;
  }

  list(): Schedule[] {
    return this.#parts.store.all().map((schedule) => this.#present(schedule));
  }

  get(id: string): Schedule {
    return this.#present(this.#parts.store.get(id));
  }

  /** Checks a timing that is about to be saved. */
  settle(given: TimingInput): Timing {
    const timing = settle(given, this.#parts.home.status.time_zone);
    if (upcoming(timing)) return timing;
    throw new Refusal(400, 'schedule_in_past', 'That time has passed, so this would never run. Choose a later one.');
  }

  async create({ grants, ...given }: NewSchedule, actor: Actor): Promise<Schedule> {
    const { store, catalogue, home } = this.#parts;
    // Home Assistant may take a while over the condition, and a time that passes meanwhile still counts.
    const now = Date.now();
    const timing = this.settle(given.timing);
    catalogue.checkNames(given.tool_policy);
    if (given.condition !== null) await holds(home, given.condition);
    if (store.all().length >= MAX_SCHEDULES) {
      throw new Refusal(409, 'too_many_schedules', `There can be ${MAX_SCHEDULES} schedules. Delete one first.`);
    }
    const schedule: StoredSchedule = {
      id: randomUUID(),
      revision: 1,
      choices: { ...given, timing },
      target_mark: markOf(this.#parts, given.target),
      paused: null,
      paused_by_all: false,
      next_at: upcoming(timing, now),
      failures: 0,
      rewound: null,
      // A one-off that is lost meanwhile is still told of.
      awaits_clock: isClockUnset() && Boolean(timing.rrule || timing.every_minutes),
      created_at: new Date().toISOString(),
    };
    return this.#save('schedule.create', schedule, grants, actor);
  }

  async update(id: string, { revision, grants, ...patch }: SchedulePatch, actor: Actor): Promise<Schedule> {
    const { store, catalogue, home } = this.#parts;
    const { condition = null } = patch;
    if (condition !== null && !isDeepStrictEqual(condition, store.get(id).choices.condition))
      await holds(home, condition);
    const before = store.get(id);
    if (before.revision !== revision) {
      throw new Refusal(409, 'revision_conflict', 'This schedule has changed since you opened it. Open it again.');
    }
    catalogue.checkNames(patch.tool_policy, before.choices.tool_policy);
    const timing = settle(patch.timing ?? before.choices.timing, home.status.time_zone);
    const retimed = !isDeepStrictEqual(timing, before.choices.timing);
    if (retimed) this.settle(timing);
    const otherPause = before.paused_by_all ? 'all' : null;
    const paused = patch.target && before.paused === 'target' ? otherPause : before.paused;
    // Any other edit keeps a run that is due.
    const restarts = !paused && (retimed || before.paused);
    const schedule: StoredSchedule = {
      ...before,
      revision: revision + 1,
      choices: { ...before.choices, ...patch, timing } as StoredSchedule['choices'],
      target_mark: patch.target ? markOf(this.#parts, patch.target) : before.target_mark,
      paused,
      ...(restarts && { next_at: upcoming(timing), rewound: null, awaits_clock: isClockUnset() }),
    };
    return this.#save('schedule.edit', schedule, grants, actor);
  }

  async delete(id: string, actor: Actor): Promise<Schedule> {
    const schedule = this.get(id);
    const stopped = this.#parts.launcher.stopRunOf(id);
    this.#remove(id, actor);
    await stopped;
    return schedule;
  }

  /** A run that has begun carries on. */
  pause(id: string, actor: Actor, reason: 'person' | 'all' = 'person'): Schedule {
    const { store, audit } = this.#parts;
    const schedule = store.get(id);
    if (!schedule.paused || (schedule.paused === 'all' && reason === 'person')) {
      store.pause(schedule, reason);
      audit.note({ actor, action: 'schedule.pause', subject: schedule.choices.name });
    }
    return this.get(id);
  }

  /** What fell into the pause is not made up for. */
  resume(id: string, actor: Actor): Schedule {
    const schedule = this.#reviewed(id);
    if (schedule.paused) {
      const refusal = targetRefusal(this.#parts, schedule);
      if (refusal) throw refusal;
      this.#parts.audit.record({ actor, action: 'schedule.resume', subject: schedule.choices.name });
      this.#restart(schedule);
    }
    return this.get(id);
  }

  /** For automations and switches, which cannot lift Pause all. */
  resumeOwnPause(id: string, actor: Actor): Schedule {
    if (!this.#parts.store.get(id).paused_by_all) return this.resume(id, actor);
    throw new Refusal(409, 'schedule_paused', 'All schedules are paused. Choose Resume all in the Codex panel first.');
  }

  pauseAll(actor: Actor): void {
    const { store } = this.#parts;
    for (const schedule of store.all()) {
      store.save({ ...schedule, paused_by_all: true });
      this.pause(schedule.id, actor, 'all');
    }
  }

  /** Pause all lasts until Resume all, or until each schedule has been resumed by itself in the panel. */
  get areAllPaused(): boolean {
    return this.#parts.store.all().some(({ paused_by_all }) => paused_by_all);
  }

  /** Leaves alone those that were paused for another reason. */
  resumeAll(actor: Actor): void {
    const { store, audit } = this.#parts;
    audit.record({ actor, action: 'schedule.resume', subject: 'all schedules' });
    for (const schedule of store.all()) {
      if (schedule.paused === 'all') this.#restart(schedule);
      else if (schedule.paused_by_all) store.save({ ...schedule, paused_by_all: false });
    }
  }

  /** As the clock would run it, except that neither a pause nor the condition holds it back. */
  async runNow(id: string, actor: Actor) {
    const { audit, history, launcher } = this.#parts;
    audit.record({ actor, action: 'schedule.run', subject: this.#reviewed(id).choices.name });
    const run = history.add(id, 'manual', new Date().toISOString()) as string;
    await launcher.launch(run);
    return history.get(run);
  }

  /** A backup may hold schedules that were paused or deleted since, and occurrences that have run since. */
  get hold(): Hold {
    const { store } = this.#parts;
    const each = (change: (schedule: StoredSchedule) => void) => () => this.#pausedBy('restore').forEach(change);
    return {
      kind: 'schedules',
      title: 'Schedules',
      count: () => this.#pausedBy('restore').length,
      suspend() {
        for (const schedule of store.all()) {
          // Resume-all must not bring one back unreviewed.
          if (schedule.paused === 'all') store.pause(schedule, 'person');
          else if (!schedule.paused) store.pause(schedule, 'restore');
        }
      },
      resume: each((schedule) => this.#restart(schedule)),
      discard: each(({ id }) => this.#remove(id, { id: null, name: null, attended: true })),
    };
  }

  #pausedBy(reason: StoredSchedule['paused']): StoredSchedule[] {
    return this.#parts.store.all().filter(({ paused }) => paused === reason);
  }

  #reviewed(id: string): StoredSchedule {
    const schedule = this.#parts.store.get(id);
    if (schedule.paused !== 'restore') return schedule;
    throw new Refusal(409, 'restore_unreviewed', 'This schedule came from a backup. Review the restore first.');
  }

  #restart(schedule: StoredSchedule): void {
    // Its chat or project may have gone during the pause.
    const paused = targetRefusal(this.#parts, schedule) ? ('target' as const) : null;
    const next_at = paused ? null : upcoming(schedule.choices.timing);
    const running = { paused, paused_by_all: false, next_at, failures: 0, awaits_clock: isClockUnset() };
    this.#parts.store.save({ ...schedule, ...running, revision: schedule.revision + 1 });
  }

  #remove(id: string, actor: Actor): void {
    const { store, audit } = this.#parts;
    const { name } = store.get(id).choices;
    this.#setGrants(id, [], actor);
    store.delete(id);
    audit.note({ actor, action: 'schedule.delete', subject: name });
  }

  #save(
    action: 'schedule.create' | 'schedule.edit',
    schedule: StoredSchedule,
    keys: string[] | undefined,
    actor: Actor,
  ): Schedule {
    const { store, audit, grants } = this.#parts;
    // Before anything is stored, so that a refused request changes nothing. What it holds already may stay.
    const held = this.#grantsOf(schedule.id).map(({ key }) => key);
    for (const key of keys ?? []) if (!held.includes(key)) grants.labelOf(key);
    audit.record({ actor, action, subject: schedule.choices.name });
    store.save(schedule);
    if (keys) this.#setGrants(schedule.id, keys, actor);
    return this.get(schedule.id);
  }

  #grantsOf(id: string) {
    return this.#parts.grants.list().filter(({ scope }) => scope.kind === 'schedule' && scope.id === id);
  }

  #setGrants(id: string, keys: string[], actor: Actor): void {
    const { grants } = this.#parts;
    const missing = new Set(keys);
    for (const grant of this.#grantsOf(id)) if (!missing.delete(grant.key)) grants.revoke(grant.id, actor);
    for (const key of missing) grants.add({ scope: { kind: 'schedule', id }, key }, actor);
  }

  #present({ choices, target_mark, failures, rewound, awaits_clock, ...schedule }: StoredSchedule): Schedule {
    return {
      ...schedule,
      ...choices,
      description: inWords(choices.timing),
      grants: this.#grantsOf(schedule.id),
      last_run: this.#parts.history.page(schedule.id, { limit: 1 }).items[0] ?? null,
    };
  }
}
