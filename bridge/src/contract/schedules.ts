import * as z from 'zod';
import { Mode } from './chats.ts';
import { Id, Problem, Timestamp } from './common.ts';
import { ToolPolicy } from './policy.ts';

const MINUTES_IN_A_YEAR = 366 * 24 * 60;

/** With neither `rrule` nor `every_minutes` it happens once, at `start`. */
const Timing = z.strictObject({
  /** Local time, such as `2030-01-31T07:30`. */
  start: z.string().max(40),
  /** Home Assistant's when left out. */
  time_zone: z.string().max(100).optional(),
  /** An RFC 5545 rule, which follows the wall clock. */
  rrule: z.string().max(4000).optional(),
  /** Elapsed time, whatever the wall clock does. */
  every_minutes: z.int().min(1).max(MINUTES_IN_A_YEAR).optional(),
});
export type TimingInput = z.infer<typeof Timing>;

/** As it is stored: `start` with seconds, the zone settled, and the rule in capitals with no prefix. */
const SettledTiming = Timing.extend({ time_zone: z.string() });
export type Timing = z.infer<typeof SettledTiming>;

export const PreviewRequest = Timing.extend({
  count: z.int().min(1).max(1000).default(5),
  /** Leaves out the times that have passed. */
  upcoming: z.boolean().optional(),
});
export type PreviewRequest = z.infer<typeof PreviewRequest>;

export const SchedulePreview = z.object({
  /** ISO, with the zone's offset. */
  times: z.array(z.string()),
  /** The rule in words. */
  description: z.string(),
  time_zone: z.string(),
});
export type SchedulePreview = z.infer<typeof SchedulePreview>;

/** A new chat for each run, in a project or on its own, or always the same chat. */
const Target = z.discriminatedUnion('kind', [
  z.strictObject({ kind: z.literal('new_chat'), project_id: Id.nullable().default(null) }),
  z.strictObject({ kind: z.literal('chat'), chat_id: Id }),
]);
export type ScheduleTarget = z.infer<typeof Target>;

const ConditionItem = z.record(z.string(), z.unknown());
/** As in an automation: one condition, a list that must all hold, or either as YAML text. */
const Condition = z.union([z.string().max(10_000), ConditionItem, z.array(ConditionItem).max(50)]);

/** `report` tells of failures too, and keeps quiet when Codex has nothing to report. */
const Notify = z.strictObject({ phone: z.string().min(1).max(200), when: z.enum(['always', 'failure', 'report']) });

const choices = {
  name: z
    .string()
    .trim()
    .min(1)
    .max(120)
    .regex(/^[^\p{Cc}\p{Cs}]*$/u, 'A name is one line of text'),
  prompt: z
    .string()
    .trim()
    .min(1, 'Say what Codex should do')
    .max(20_000)
    .refine((text) => text.isWellFormed(), 'The prompt is not valid Unicode'),
  timing: Timing,
  target: Target,
  mode: Mode,
  tool_policy: ToolPolicy.nullable(),
  /** The keys of all its grants. */
  grants: z.array(z.string().min(1).max(300)).max(100),
  time_limit_minutes: z.int().min(1).max(240),
  condition: Condition.nullable(),
  /** Whether to make up, once, for times that were missed. */
  catch_up: z.boolean(),
  notify: Notify.nullable(),
};

export const NewSchedule = z.strictObject({
  ...choices,
  target: Target.default({ kind: 'new_chat', project_id: null }),
  mode: Mode.default('auto'),
  tool_policy: choices.tool_policy.default(null),
  grants: choices.grants.default([]),
  time_limit_minutes: choices.time_limit_minutes.default(15),
  condition: choices.condition.default(null),
  catch_up: choices.catch_up.default(false),
  notify: choices.notify.default(null),
});
export type NewSchedule = z.infer<typeof NewSchedule>;

/** Naming the `target`, even the same one, accepts it as it is now. */
export const SchedulePatch = z.strictObject(choices).partial().extend({ revision: z.int() });
export type SchedulePatch = z.infer<typeof SchedulePatch>;

const NamedGrant = z.object({ key: z.string(), label: z.string() });

export const SkipReason = z.enum([
  'overlap',
  'capacity',
  'misfire',
  'signed_out',
  'usage_limit',
  'sandbox',
  'provider_unreachable',
  'condition',
]);
export type SkipReason = z.infer<typeof SkipReason>;

/** One occurrence, or one stretch of missed ones. */
export const ScheduleRun = z.object({
  id: Id,
  schedule_id: Id,
  trigger: z.enum(['clock', 'catch_up', 'manual']),
  due_at: Timestamp,
  /** Set on a misfire, which stands for every occurrence from `due_at` up to this. */
  missed_until: Timestamp.nullable(),
  status: z.enum(['starting', 'running', 'completed', 'failed', 'stopped', 'blocked', 'skipped']),
  /** Why it did not complete. When it was skipped, the code is a `SkipReason`. While `starting`, what it waits for. */
  problem: Problem.nullable(),
  chat_id: Id.nullable(),
  turn_id: Id.nullable(),
  /** The first line of the answer. */
  headline: z.string().nullable(),
  /** Grants that would have spared it a question. `POST /v1/grants` with the schedule as scope gives one. */
  lacked: z.array(NamedGrant),
  /** It is in the inbox, as kind `schedule_result`, until `POST /v1/schedule-runs/:id/dismiss`. */
  unread: z.boolean(),
  ended_at: Timestamp.nullable(),
});
export type ScheduleRun = z.infer<typeof ScheduleRun>;

/** `all` is undone by resume-all, `restore` by the restore's review, and `target` by saving a target. */
const PauseReason = z.enum(['person', 'all', 'restore', 'failures', 'target']);
export type PauseReason = z.infer<typeof PauseReason>;

export const Schedule = z.object({
  ...choices,
  id: Id,
  revision: z.int(),
  timing: SettledTiming,
  /** The timing in words. */
  description: z.string(),
  grants: z.array(NamedGrant),
  paused: PauseReason.nullable(),
  /** Whether Pause all holds it, perhaps on top of another pause. */
  paused_by_all: z.boolean(),
  /** Null while it is paused, and once it has run out. */
  next_at: Timestamp.nullable(),
  last_run: ScheduleRun.nullable(),
  created_at: Timestamp,
});
export type Schedule = z.infer<typeof Schedule>;

const Moment = z.iso.datetime({ offset: true });
export const OccurrenceQuery = z.strictObject({ from: Moment, to: Moment });

/** For a calendar. It lasts as long as the schedule's time limit. */
export const Occurrence = z.object({ schedule_id: Id, name: z.string(), start: Timestamp, end: Timestamp });
export type Occurrence = z.infer<typeof Occurrence>;

/**
 * The Bridge sends `{type: 'clock', next}` on the link, with the earliest of these or null. When that time has come,
 * the integration sends it back as `{type: 'claim', ...next}`, and repeats that until it is told another.
 */
export const Due = z.strictObject({ schedule_id: Id, revision: z.int(), due_at: Timestamp });
export type Due = z.infer<typeof Due>;
