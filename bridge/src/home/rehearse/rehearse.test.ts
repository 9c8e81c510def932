import { describe, expect, test } from 'vitest';
import type { Scenario } from '../../contract/home-scenarios.ts';
import { Refusal } from '../../contract/refusal.ts';
import type { HomeSnapshot } from '../../link/home.ts';
import type { Played } from '../../link/wire/rehearsal.ts';
import { accountOf } from './account.ts';
import { answer } from './answer.ts';
import { behaviourOf } from './behaviour.ts';
import type { Cast, Player } from './cast.ts';
import { concernsIn } from './concerns.ts';
import { configOf } from './draft.ts';
import { errorsIn } from './errors.ts';
import type { Gap } from './gaps.ts';
import { judged } from './judge.ts';
import type { Call, Run } from './play.ts';
import { rehearseProposal } from './proposal.ts';
import { scheduled } from './schedule.ts';
import { settled } from './settled.ts';

const ZONE = 'Europe/Berlin';
const none = new Map();
const snapshot = {
  config: { time_zone: ZONE },
  states: none,
  entities: none,
  devices: none,
  areas: none,
} as HomeSnapshot;

const player = (name: string, reads: string[] = [], sets: string[] = []): Player => ({
  key: `automation:${name}`,
  item: { kind: 'automation', ref: name, name, before: {}, after: {} },
  reads: new Set(reads),
  sets: new Set(sets),
});
const ours = player('ours', ['sensor.lux'], ['light.hall']);
const cast: Cast = {
  subjects: [ours],
  neighbours: [player('rival', [], ['light.hall']), player('feeder', [], ['sensor.lux'])],
  crowdedOut: 0,
  snapshot,
};

const run = (number: number, after_seconds: number, rest: Partial<Run> & { sensor?: string } = {}): Run => ({
  ...{ number, after_seconds, item: ours.key, ended: 'finished', sun_up: false, trace: undefined },
  caused_by: { trigger: null, entity_id: rest.sensor ?? null, item: null, run: null },
  ...rest,
});
const callOf = ({ number, item, after_seconds }: Run, action: string, data = {}): Call => ({
  ...{ after_seconds, action, data, by: item, run: number },
  entity_ids: ['light.hall'],
  via: null,
});
const gap = (kind: Gap['kind'], item: string | null = ours.key, what = 'something'): Gap => ({
  item,
  kind,
  what,
  why: 'No.',
});

function played(rest: Partial<Played> = {}): Played {
  const { runs = [], calls = [] } = rest;
  const endings: Played['counts']['endings'] = {};
  for (const { item, ended } of runs) endings[item] = { ...endings[item], [ended]: (endings[item]?.[ended] ?? 0) + 1 };
  return {
    ...{
      started_at: '2026-03-02T00:00:00+01:00',
      seconds: 7 * 86_400,
      runs,
      calls,
      probes: [],
      states: {},
      errors: [],
      left_out: [],
    },
    counts: { calls: calls.length, runs: runs.length, endings, actions: {} },
    ...rest,
  };
}

test('a draft is read as Home Assistant reads a file', () => {
  const yaml =
    'a: &a {to: on, at: 07:00:00, late: 17:00, y: n, mode: 010, e: 1e3, f: -1.5, key: !secret pin, none:}\nb: {<<: *a, to: "on"}';
  const a = {
    to: true,
    at: '07:00:00',
    late: 1020,
    y: 'n',
    mode: 8,
    e: '1e3',
    f: -1.5,
    key: '!secret pin',
    none: null,
  };
  expect(configOf(yaml)).toEqual({ a, b: { ...a, to: 'on' } });
  expect(configOf('- alias: One')).toEqual({ alias: 'One' });
  for (const bad of ['a: [', 'text', '- a: 1\n- b: 2', 'a: &a [*a]', 'a: *b'])
    expect(() => configOf(bad)).toThrow(Refusal);
});

describe('a scenario', () => {
  test('counts times of day on the home’s clock, through a change of clocks', () => {
    const steps = [{ at: '23:30', event: 'a' }, { at: '06:00', event: 'b' }, { event: 'c' }];
    const plan = scheduled({ name: 'Night', start: '23:00', steps }, ZONE, Date.parse('2026-03-28T12:00Z'));
    expect(plan.start).toBe('2026-03-28T23:00:00+01:00');
    expect(plan.steps.map(({ after_seconds }) => after_seconds)).toEqual([1800, 6 * 3600, 6 * 3600 + 1]);
  });

  test.for<[Partial<Scenario>, string]>([
    [{ steps: [{ state: 'on' }] }, 'steps[0]: A state takes entity_id'],
    [{ steps: [{ event: 'a', action: 'light.turn_on' }] }, 'steps[0]: Give entity_id and state, or'],
    [{ states: { hall: 'on' } }, '"hall" is not one id'],
    [{ expect: [{ entity_id: 'light.hall' }] }, 'expect[0]: Give entity_id and state'],
    [{ expect: [{ action: 'a.b', after_seconds: 9 }], seconds: 5 }, 'after the end'],
    [{ start: 'teatime' }, 'is not a time'],
  ])('%j is refused', ([scenario, message]) => {
    expect(() => scheduled({ name: 'Bad', ...scenario }, ZONE)).toThrow(message);
  });

  test.for<[Gap[], string]>([
    [[], 'failed'],
    [[gap('trigger')], 'unsure'],
    [[gap('trigger', 'automation:rival')], 'failed'],
    [[gap('trigger', 'automation:feeder')], 'unsure'],
    [[gap('effect', ours.key, 'notify.phone')], 'failed'],
  ])('that is missed with %j left out has %s', ([left_out, result]) => {
    const scenario = scheduled({ name: 'On', expect: [{ action: 'light.turn_on' }] }, ZONE);
    expect(judged(scenario, played({ left_out }), cast).result).toBe(result);
  });

  test('does not pass for a trigger that could not fire', () => {
    const scenario = scheduled({ name: 'Quiet', expect: [{ action: 'light.turn_on', times: 0 }] }, ZONE);
    expect(judged(scenario, played(), cast).result).toBe('passed');
    expect(judged(scenario, played({ left_out: [gap('trigger')] }), cast).result).toBe('unsure');
    const theirs = run(1, 0, { item: 'automation:rival' });
    const beside = played({ left_out: [gap('trigger')], runs: [theirs], calls: [callOf(theirs, 'light.turn_off')] });
    expect(judged(scenario, beside, cast).result).toBe('unsure');
  });

  test.for([[[]], [[{ action: 'light.turn_on', times: 0 }]]])('that was cut short is unsure of %j', ([wanted]) => {
    const errors = [
      { item: ours.key, code: 'endless' as const, message: 'It never ends.', after_seconds: 1, count: 1 },
    ];
    expect(judged(scheduled({ name: 'Loop', expect: wanted }, ZONE), played({ errors }), cast).result).toBe('unsure');
  });

  test('tells a time of the past to the nearest second', async () => {
    const past = played({ started_at: '2026-12-25T06:00:00.004+01:00', runs: [run(1, 1799.99)] });
    expect((await accountOf(past, cast, async () => ({}))).runs?.[0]).toContain('2026-12-25T06:30:00');
  });

  test('tells the first runs as the first, when the latest were too many to list', async () => {
    const busy = played({ runs: [run(1, 1), run(2, 2)] });
    const counts = { ...busy.counts, endings: { [ours.key]: { finished: 2000 } } };
    expect((await accountOf({ ...busy, counts }, cast)).runs?.[0]).toContain('2000 finished (1s, 2s …)');
  });

  test.for([0, undefined])('neither passes nor fails on calls that were too many to list (times: %s)', (times) => {
    const scenario = scheduled({ name: 'Busy', expect: [{ action: 'light.turn_on', times }] }, ZONE);
    const busy = played({ calls: [callOf(run(1, 0), 'light.toggle')] });
    const counts = { ...busy.counts, calls: 2, actions: { [ours.key]: { 'light.toggle': 1, 'light.turn_on': 1 } } };
    expect(judged(scenario, { ...busy, counts }, cast).result).toBe('unsure');
  });

  test.for<[unknown, string]>([
    ['light.hall', 'passed'],
    [['light.hall'], 'passed'],
    ['light.porch', 'failed'],
  ])('with the target %j among its data has %s', ([entity_id, result]) => {
    const scenario = scheduled({ name: 'On', expect: [{ action: 'light.turn_on', data: { entity_id } }] }, ZONE);
    expect(judged(scenario, played({ calls: [callOf(run(1, 0), 'light.turn_on')] }), cast).result).toBe(result);
  });

  test('starts now if only an expectation has a time of day', () => {
    const expected = [{ at: '06:35', entity_id: 'switch.coffee', state: 'on' }];
    const plan = scheduled({ name: 'Coffee', expect: expected }, ZONE, Date.parse('2026-03-02T21:35:00.4Z'));
    expect(plan).toMatchObject({ start: '2026-03-02T22:35:00+01:00', expect: [{ after_seconds: 8 * 3600 }] });
  });

  test.for<Partial<Scenario>>([{}, { start: '17:00' }, { steps: [{ at: '17:00', event: 'a' }] }])(
    'that is kept starts on the same day half a year later: %j',
    (rest) => {
      const kept = settled({ name: 'Dusk', ...rest }, [], snapshot);
      expect(scheduled(kept, ZONE, Date.now() + 180 * 86_400_000)).toEqual(scheduled(kept, ZONE));
    },
  );
});

describe('the past', () => {
  const week = (count: number, isDay: (n: number) => boolean, data = {}) => {
    const runs = Array.from({ length: count }, (_, n) => run(n, n * 3600, { sun_up: isDay(n) }));
    return played({ runs, calls: runs.map((each) => callOf(each, 'light.turn_on', data)) });
  };

  test('is told in a householder’s words', () => {
    const { behaviour } = behaviourOf(
      ours,
      week(41, (n) => n > 11),
      week(12, () => false),
      cast,
    );
    expect(behaviour.headline).toBe(
      'Last week this would have run 12 times instead of 41, and never while the sun was up.',
    );
    const sunlit = week(3, () => true);
    expect(behaviourOf(ours, null, sunlit, cast).behaviour.headline).toMatch(
      /3 times, and only while the sun was up\.$/,
    );
    expect(behaviour.timeline?.after?.ran).toEqual([...Array(12).fill(1), ...Array(156).fill(0)]);
    expect(
      behaviourOf(ours, week(2, Boolean, { brightness: 9 }), week(2, Boolean, { brightness: 5 }), cast).behaviour,
    ).toMatchObject({
      headline: 'Last week this would have run twice, as before.',
      details: ['It would have turned on light.hall with brightness 5 instead of brightness 9.'],
    });
  });

  test('says "would not have run" only if nothing was left out', () => {
    const headline = (left_out: Gap[]) =>
      behaviourOf(ours, played({ left_out }), played({ left_out }), cast).behaviour.headline;
    expect(headline([])).toBe('Last week this would not have run.');
    for (const each of [
      gap('trigger'),
      gap('time', null),
      gap('entity', null, 'sensor.lux'),
      gap('effect', 'automation:feeder'),
    ]) {
      expect(headline([each])).not.toContain('would not');
    }
  });
});

test('two that take turns on one sensor do not fight', () => {
  const kinds = (sensor: string, seconds: number) => {
    const runs = [run(1, 0, { sensor: 'binary_sensor.a' }), run(2, seconds, { sensor, item: 'automation:rival' })];
    const calls = runs.map((each, at) => callOf(each, at ? 'light.turn_off' : 'light.turn_on'));
    return concernsIn(undefined, { scenarios: [], past: played({ runs, calls }) }, [], cast).map(({ kind }) => kind);
  };
  expect(kinds('binary_sensor.a', 0)).toEqual(['fight']);
  expect(kinds('binary_sensor.b', 3)).toEqual(['fight']);
  expect(kinds('binary_sensor.a', 3)).toEqual([]);
  expect(kinds('binary_sensor.b', 300)).toEqual([]);
});

test('an error is new unless the old version had it, it is a neighbour’s, or something was left out', () => {
  const failing = (item: string, message: string, left_out: Gap[] = []) => ({
    scenarios: [],
    past: played({ errors: [{ item, message, code: 'run', after_seconds: 0, count: 1 }], left_out }),
  });
  const areNew = (...versions: [ReturnType<typeof failing> | undefined, ReturnType<typeof failing>]) =>
    errorsIn(...versions, [], cast).map(({ isNew }) => isNew);
  expect(areNew(failing(ours.key, 'Other'), failing(ours.key, 'Bad at pos 2'))).toEqual([true]);
  expect(areNew(failing(ours.key, 'Bad at pos 1'), failing(ours.key, 'Bad at pos 2'))).toEqual([false]);
  expect(areNew(undefined, failing('automation:rival', 'Bad'))).toEqual([false]);
  expect(areNew(undefined, failing(ours.key, 'Bad', [gap('response')]))).toEqual([false]);
  expect(areNew(undefined, failing(ours.key, 'Bad', [gap('trigger')]))).toEqual([true]);
});

describe('a proposal without the twin', () => {
  const operation = async (name: string, { subjects = [] }) => {
    if (name === 'rehearse') throw new Refusal(409, 'not_rehearsed', 'There is too little memory.');
    return subjects.map(() => []);
  };
  const parts = {
    home: { operation },
    files: { listing: async () => ({ items: [], problems: [] }) },
    kept: { of: () => [] },
    snapshot,
  };
  const item = {
    ...ours.item,
    before: null,
    place: 0,
    follows: false,
    addresses: { before: [], after: ['automation ours'] },
  };
  const scenario = { name: 'On', expect: [{ action: 'light.turn_on' }] };

  test('goes on, says why, and keeps its scenario', async () => {
    expect(await rehearseProposal([item], [scenario], parts as never)).toMatchObject({
      rehearsal: { not_rehearsed: 'There is too little memory.' },
      keepings: [{ item: 'automation ours', scenarios: [{ scenario }] }],
    });
  });

  test.for<[Scenario['steps'], object]>([
    [undefined, { action: 'script.turn_on', target: { entity_id: 'script.air' } }],
    [[{ action: 'script.draft' }], { action: 'script.air' }],
    [[{ action: 'script.turn_on', entity_id: 'script.draft' }], { entity_id: 'script.air' }],
  ])('calls its new script as a draft is called: %j', async ([steps, step]) => {
    const script = { ...item, kind: 'script', ref: 'air' };
    const { keepings } = await rehearseProposal([script], [{ ...scenario, steps }], parts as never);
    expect(keepings).toMatchObject([{ scenarios: [{ scenario: { steps: [step] } }] }]);
  });
});

describe('when the past cannot be played', () => {
  const WHY = 'The past could not be played, only the scenarios. The recorder is busy.';
  const config = { triggers: [{ trigger: 'state', entity_id: 'sensor.lux' }] };
  const addresses = { before: [], after: ['automation ours'] };
  const item = { ...ours.item, before: null, after: config, place: 0, follows: false, addresses };
  const operation = async (name: string, { subjects = [], scenarios = [], past = null }) => {
    if (name !== 'rehearse') return subjects.map(() => []);
    if (past) throw new Refusal(409, 'not_rehearsed', 'The recorder is busy.');
    return [{ scenarios: scenarios.map(() => played({ runs: [run(1, 0)] })), past: null }];
  };
  const parts = {
    home: { operation, snapshot: async () => snapshot },
    files: { listing: async () => ({ items: [], problems: [] }) },
    kept: { of: () => [] },
    snapshot,
  } as never;
  const quiet = { name: 'Quiet', expect: [{ action: 'light.turn_on', times: 0 }] };

  test('a proposal has its scenarios’ results, and names the failure', async () => {
    const { rehearsal, replays } = await rehearseProposal([item], [quiet], parts);
    expect(rehearsal).toMatchObject({ not_rehearsed: null, scenarios: [{ result: 'passed' }], left_out: [WHY] });
    expect(replays.get(0)).toMatchObject({ after: null, skipped: [WHY] });
  });

  test('a scenario that fails still stops the proposal', async () => {
    const scenario = { name: 'On', expect: [{ action: 'light.turn_on' }] };
    await expect(rehearseProposal([item], [scenario], parts)).rejects.toMatchObject({ code: 'rehearsal_failed' });
  });

  test('the tool gives the scenarios, and fails if it has none', async () => {
    const asked = { yaml: JSON.stringify(config), start: '-1d' };
    const told = await answer({ ...asked, scenarios: [quiet] }, parts);
    expect(told).toMatchObject({ scenarios: [{ result: 'passed' }], past_not_played: WHY });
    await expect(answer(asked, parts)).rejects.toThrow('The recorder is busy.');
  });
});
