// Runs items in the twin. The integration's `twin/messages.py` has the same shapes.
import * as z from 'zod';
import type { Trace } from './commands.ts';
import { overlay } from './overlay.ts';
import { byName, Config, request, TextOrNull, Texts, written } from './parts.ts';

/** Answers name it as `KIND:REF`. */
const Item = z.strictObject({
  /** The key under which it would stand in YAML. For an entry, its integration. */
  kind: z.string(),
  /** The id of an automation, scene or entry, or the key of a script or helper. The home's own may go by entity id. */
  ref: z.string(),
  /** It may hold masks. Without one the item is as Home Assistant has loaded it, and null takes it away. */
  config: Config.nullable().optional(),
  entity_id: z.string().optional(),
  /** The config is the options of a helper that is made on a screen, such as a threshold. */
  is_entry: z.boolean().optional(),
});

/** A change of state, an event or an action. */
const Step = z.strictObject({
  /** From the start. */
  after_seconds: z.number().optional(),
  /** The next such local time of day, or an ISO time. */
  at: z.string().optional(),
  entity_id: z.string().optional(),
  state: z.string().optional(),
  attributes: Config.optional(),
  event: z.string().optional(),
  action: z.string().optional(),
  target: Config.optional(),
  data: Config.optional(),
});

const probe = { after_seconds: z.number(), entity_id: z.string() };
const Scenario = z.strictObject({
  /** As a step's `at`. By default the present. */
  start: z.string().optional(),
  seconds: z.number(),
  /** Laid over the home's, attribute by attribute. */
  states: byName(
    z.union([z.string(), z.strictObject({ state: z.string(), attributes: Config.optional() })]),
  ).optional(),
  steps: z.array(Step).optional(),
  probes: z.array(z.strictObject(probe)).optional(),
});

const Call = z.object({
  after_seconds: z.number(),
  action: z.string(),
  /** What the target reaches. */
  entity_ids: Texts,
  data: written<Record<string, unknown>>(),
  by: TextOrNull,
  /** The `number` of the run that made it. */
  run: z.number().nullable(),
  /** The action that made this call in its turn, such as `scene.turn_on`. */
  via: TextOrNull,
});

const Run = z.object({
  number: z.number(),
  item: z.string(),
  after_seconds: z.number(),
  ended: z.enum(['finished', 'condition', 'error', 'dropped', 'restarted', 'stopped', 'running']),
  /** `item` and `run` say whose work set it off. */
  caused_by: z.object({ trigger: TextOrNull, entity_id: TextOrNull, item: TextOrNull, run: z.number().nullable() }),
  sun_up: z.boolean(),
  /** For the first run of an item that ended in this way at this step. */
  trace: written<z.infer<typeof Trace> | undefined>(),
});

const Problem = z.object({
  item: TextOrNull,
  /** What is `invalid` does not load. */
  code: z.enum(['invalid', 'run', 'endless', 'limit']),
  message: z.string(),
  after_seconds: z.number(),
  count: z.number(),
});

const LeftOut = z.object({
  item: TextOrNull,
  kind: z.enum(['trigger', 'condition', 'action', 'response', 'effect', 'entity', 'item', 'location', 'time']),
  what: z.string(),
  why: z.string(),
});

const Tally = byName(byName(z.number()));
const Played = z.object({
  started_at: z.string(),
  /** Fewer than were asked for if a limit ended it, or the recorder does not reach back so far. */
  seconds: z.number(),
  calls: z.array(Call),
  runs: z.array(Run),
  probes: z.array(z.object({ ...probe, state: TextOrNull, attributes: written<Record<string, unknown>>() })),
  /** At the end, of each entity that was given, named by an item or changed. */
  states: byName(z.string()),
  errors: z.array(Problem),
  left_out: z.array(LeftOut),
  /** Whole, even where the lists are cut. The tallies are by item, and then by ending or by action. */
  counts: z.object({ calls: z.number(), runs: z.number(), endings: Tally, actions: Tally }),
});

export type RehearsalItem = z.infer<typeof Item>;
export type RehearsalScenario = z.infer<typeof Scenario>;
export type Played = z.infer<typeof Played>;

export const REHEARSAL_OPERATIONS = {
  rehearse: request(
    {
      /** What runs in every version. The integration adds the scripts, scenes, helpers and templates that these use. */
      items: z.array(Item),
      /** Each is laid over `items` and the home. With none, the twin is only started. One that `is_present` has no `overlay`. */
      versions: z.array(z.strictObject({ items: z.array(Item), is_present: z.boolean().optional() })),
      overlay,
      scenarios: z.array(Scenario),
      /** In milliseconds since 1970. */
      past: z.strictObject({ start: z.number(), end: z.number() }).nullable(),
    },
    z.array(z.object({ scenarios: z.array(Played), past: Played.nullable() })),
  ),
};
