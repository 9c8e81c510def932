// What can be asked of a rehearsal. The descriptions are for the model.
import * as z from 'zod';

export const MOST_SECONDS = 31 * 86_400;

const Values = z.record(z.string(), z.unknown());
const Seconds = z.number().min(0).max(MOST_SECONDS);
const Text = z.string().min(1).max(255);
const Id = z.string().trim().toLowerCase().max(255);
const State = z.union([z.string().max(255), z.number()]);

const moment = {
  after_seconds: Seconds.optional().describe('From the start'),
  at: Text.optional().describe('Or a time of day'),
};

const ScenarioStep = z.strictObject({
  ...moment,
  entity_id: Id.optional().describe('Whose state is set'),
  state: State.optional().describe('Such as "on"'),
  attributes: Values.optional().describe('Laid over its own'),
  event: Text.optional().describe('Or an event to fire'),
  action: Id.optional().describe('Or an action to call'),
  target: Values.optional().describe('Of the action'),
  data: Values.optional().describe('Of the event or action'),
});
export type ScenarioStep = z.infer<typeof ScenarioStep>;

const Expectation = z.strictObject({
  ...moment,
  entity_id: Id.optional().describe('Whose state it is, or what the action reaches'),
  state: State.optional().describe('At that time'),
  attributes: Values.optional().describe('Among its own'),
  action: Id.optional().describe('Or an action that is called by then'),
  data: Values.optional().describe('Among its data'),
  times: z.number().min(0).optional().describe('0 for never. Default: at least once'),
});
export type Expectation = z.infer<typeof Expectation>;

export const Scenario = z.strictObject({
  name: z.string().trim().min(1).max(120).describe("In a householder's words"),
  start: Text.optional().describe('23:00, or a date and time. Default: now'),
  states: z
    .record(
      Id,
      z.union([
        State,
        z.strictObject({
          state: State.describe('Such as "on"'),
          attributes: Values.optional().describe('Laid over its own'),
        }),
      ]),
    )
    .optional()
    .describe('By entity id. They trigger nothing. Others are as now'),
  steps: z.array(ScenarioStep).max(1000).optional().describe('What happens'),
  expect: z.array(Expectation).max(50).optional().describe('One with no time is judged at the end'),
  seconds: Seconds.optional().describe('Default: an hour past the last time'),
});
export type Scenario = z.infer<typeof Scenario>;

export const Scenarios = z.array(Scenario).max(10);

export const RehearsalRequest = z.strictObject({
  /** One automation. */
  yaml: z.string().min(1).max(100_000),
  scenario: Scenario.partial({ name: true }),
});
export type RehearsalRequest = z.infer<typeof RehearsalRequest>;

export const Rehearsal = z.object({
  /** In order, with those inside scripts. */
  calls: z.array(
    z.object({ after_seconds: z.number(), action: z.string(), entity_ids: z.array(z.string()), data: Values }),
  ),
  /** At the end, of each entity that was given, named or changed. */
  states: z.record(z.string(), z.string()),
  /** What is `invalid` does not load. */
  errors: z.array(
    z.object({ code: z.enum(['invalid', 'run', 'endless', 'limit']), message: z.string(), after_seconds: z.number() }),
  ),
  /** What could not be modelled, so that a call may be missing. */
  left_out: z.array(z.object({ kind: z.string(), what: z.string(), why: z.string() })),
  /** One for each of the scenario's. `instead` is null if it was met. */
  expectations: z.array(z.object({ text: z.string(), instead: z.string().nullable() })),
});
export type Rehearsal = z.infer<typeof Rehearsal>;
