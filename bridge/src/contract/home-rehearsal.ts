// What a card shows of a rehearsal. Every text is a finished sentence, which may hold names that anybody wrote.
import * as z from 'zod';
import { Timestamp } from './common.ts';

/** One version's runs. Each list has a count for each of the timeline's equal parts, oldest first. */
export const Lane = z.object({
  ran: z.array(z.number()),
  /** Triggered, but stopped by a condition or dropped by its mode. */
  stopped: z.array(z.number()),
  failed: z.array(z.number()),
  /** Whole, even if there were too many runs to place them all. */
  totals: z.object({ ran: z.number(), stopped: z.number(), failed: z.number() }),
});
export type Lane = z.infer<typeof Lane>;

export const Timeline = z.object({
  start: Timestamp,
  end: Timestamp,
  time_zone: z.string(),
  /** An hour for a week, so there are at most about 170 parts. The last may be shorter. */
  part_seconds: z.number(),
  /** Null when there is no such version. */
  before: Lane.nullable(),
  after: Lane.nullable(),
});
export type Timeline = z.infer<typeof Timeline>;

/** What one automation or script would have done in the recorded past. */
export const Behaviour = z.object({
  /** Its place in the change's `items`. Null for one that the change does not edit, but affects. */
  item: z.number().nullable(),
  name: z.string(),
  /** Such as "Last week this would have run 12 times instead of 41, and never while the sun was up." */
  headline: z.string(),
  /** What it would have done otherwise, and what stopped its other runs. */
  details: z.array(z.string()),
  /** Something was left out, so the counts may be wrong. The headline says so. */
  is_partial: z.boolean(),
  /** Null when there is nothing to draw. */
  timeline: Timeline.nullable(),
});
export type Behaviour = z.infer<typeof Behaviour>;

export const ScenarioResult = z.object({
  /** The model's words. All else is the Bridge's. */
  name: z.string(),
  /** It came with an earlier change. Only such a one can have `failed` on a card. */
  is_kept: z.boolean(),
  /** `ran` had no expectations. `unsure` was cut short, or what was left out may have decided it. */
  result: z.enum(['passed', 'failed', 'unsure', 'ran']),
  /** The starting states and the steps. */
  given: z.array(z.string()),
  /** The calls that followed. */
  happened: z.array(z.string()),
  /** `instead` is null for one that was met. */
  expectations: z.array(z.object({ text: z.string(), instead: z.string().nullable() })),
});
export type ScenarioResult = z.infer<typeof ScenarioResult>;

export const Concern = z.object({
  /** An `error` here did not stop the proposal, as when the old version had it too. */
  kind: z.enum(['fight', 'loop', 'dropped', 'error']),
  text: z.string(),
});
export type Concern = z.infer<typeof Concern>;

export const ChangeRehearsal = z.object({
  /** Why nothing could be run. The lists are then empty. */
  not_rehearsed: z.string().nullable(),
  /** At most 20, the most changed first. */
  behaviours: z.array(Behaviour),
  /** Those that failed come first. */
  scenarios: z.array(ScenarioResult),
  concerns: z.array(Concern),
  /** What could not be modelled, and what a large batch had no room for. */
  left_out: z.array(z.string()),
});
export type ChangeRehearsal = z.infer<typeof ChangeRehearsal>;
