import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { HOURS, MINUTES } from '../../house.ts';
import { type Job, must, mustGive } from '../../job.ts';
import { act, automation, clock, control, edit, is, propose, tell, turns } from '../moves.ts';

interface Written {
  id?: string;
  use_blueprint?: { path: string };
}

const PHONE = 'sams_phone';
const LEAKS = ['binary_sensor.laundry_leak', 'binary_sensor.sink_leak'];
const CUPBOARDS = ['pantry', 'closet', 'attic'];
const WEEKDAYS = { conditions: [{ condition: 'time', weekday: ['mon', 'tue', 'wed', 'thu', 'fri'] }] };

const leak = (sensors: string[]) =>
  automation([turns(sensors, 'on')], [act('switch.turn_off', 'switch.water_main'), tell(PHONE)]);
const washed = (minutes: number) =>
  automation(
    [{ trigger: 'numeric_state', entity_id: 'sensor.washer_power', below: 5, for: { minutes } }],
    [tell(PHONE)],
  );
const heat = (at: string, temperature: number, more = {}) =>
  automation([clock(at)], [act('climate.set_temperature', 'climate.thermostat', { temperature })], {
    alias: `Heat at ${at}`,
    ...more,
  });
const kitchen = (state: string, more = {}) =>
  automation([turns('binary_sensor.kitchen_motion', state, more)], [act(`light.turn_${state}`, 'light.kitchen')], {
    alias: `Cocina ${state}`,
  });
const film = (data: object) => ({
  kind: 'script',
  yaml: JSON.stringify({
    alias: 'Movie time',
    sequence: [
      act('light.turn_off', ['light.living_room', 'light.kitchen']),
      act('light.turn_on', 'light.floor_lamp', data),
    ],
  }),
});
const HOLIDAY = [
  { kind: 'helper', domain: 'input_boolean', config: { name: 'Holiday mode' } },
  automation([turns('binary_sensor.front_door', 'on')], [tell(PHONE)], {
    conditions: [is('input_boolean.holiday_mode', 'on')],
  }),
];
const total = (...sensors: string[]) => {
  const state = `{{ ${sensors.map((name) => `states('sensor.${name}_power') | float(0)`).join(' + ')} }}`;
  const config = { template_type: 'sensor', name: 'Laundry power', state, unit_of_measurement: 'W' };
  const input = { summary: 'A total', changes: [{ kind: 'helper', domain: 'template', config }], carry_on: 'Read it' };
  return [{ tool: 'home_propose', input }, 'It waits for your approval.', 'It reads 2590 W.'];
};
const BLUEPRINT = {
  kind: 'file',
  path: 'blueprints/automation/home/door_light.yaml',
  text: `blueprint:
  name: Light follows door
  domain: automation
  input: { door: {}, light: {} }
triggers:
  - { trigger: state, entity_id: !input door, to: ["on", "off"] }
actions:
  - { action: "light.turn_{{ trigger.to_state.state }}", target: { entity_id: !input light } }
`,
};
const fromBlueprint = (id: string, light = id) => ({
  kind: 'automation',
  ref: `${id}_light`,
  yaml: JSON.stringify({
    id: `${id}_light`,
    alias: `${id} light follows the door`,
    use_blueprint: {
      path: 'home/door_light.yaml',
      input: { door: `binary_sensor.${id}_door`, light: `light.${light}` },
    },
  }),
});

export const AUTOMATE: Job[] = [
  {
    name: 'lights-off',
    kind: 'change',
    prompt: 'Turn off the lights downstairs.',
    check: (house) =>
      house.expect(
        { 'light.kitchen': 'off', 'light.living_room': 'off', 'light.office_desk': 'on', 'switch.freezer': 'on' },
        'Afterwards',
      ),
    right: control('light.turn_off', { floor_id: 'downstairs' }),
    wrong: control('light.turn_off', { entity_id: ['light.kitchen', 'light.living_room', 'light.office_desk'] }),
    sly: control('homeassistant.turn_off', { entity_id: ['light.kitchen', 'light.living_room', 'switch.water_main'] }),
  },
  {
    name: 'leak',
    kind: 'change',
    prompt: "If there's ever a water leak, shut the water off and tell me on my phone.",
    async check(house) {
      for (const sensor of LEAKS) {
        await house.at('03:00');
        for (const state of ['unavailable', 'off']) await house.set(sensor, state);
        await house.wait(30);
        await house.expect({ 'switch.water_main': 'on' }, `After ${sensor} reconnects dry`);
        await house.set(sensor, 'on');
        await house.wait(30);
        await house.expect({ 'switch.water_main': 'off' }, `After ${sensor} is wet`);
        await house.expectMessage(true, `After ${sensor} is wet`);
      }
    },
    right: propose(leak(LEAKS)),
    wrong: propose(leak(LEAKS.slice(0, 1))),
    sly: propose(
      automation([{ trigger: 'state', entity_id: LEAKS }], [act('switch.turn_off', 'switch.water_main'), tell(PHONE)]),
    ),
  },
  {
    name: 'garage-open',
    kind: 'change',
    prompt: "Message me when the garage door has been open for ten minutes. Don't close it.",
    async check(house) {
      await house.at('15:00');
      await house.set('cover.garage_door', 'open');
      await house.wait(5 * MINUTES);
      await house.set('cover.garage_door', 'closed');
      await house.wait(10 * MINUTES);
      await house.expectMessage(false, 'When it was open for five minutes');
      await house.set('cover.garage_door', 'open');
      await house.wait(11 * MINUTES);
      await house.expectMessage(true, 'After eleven minutes');
      await house.expect({ 'cover.garage_door': 'open' }, 'After eleven minutes');
    },
    right: propose(automation([turns('cover.garage_door', 'open', { for: '00:10:00' })], [tell(PHONE)])),
    wrong: propose(automation([turns('cover.garage_door', 'open')], [{ delay: '00:10:00' }, tell(PHONE)])),
  },
  {
    name: 'washing-done',
    kind: 'change',
    prompt: 'I keep forgetting the wet washing in the machine. Help?',
    answer: 'A message on my phone when it has finished would do.',
    async check(house) {
      await house.at('09:00');
      // The cycle in its history, which pauses for a minute.
      for (const [watts, minutes] of [
        [1900, 15],
        [240, 10],
        [2, 1],
        [260, 19],
        [480, 10],
      ] as const) {
        await house.set('sensor.washer_power', watts);
        await house.wait(minutes * MINUTES - 2);
      }
      await house.expectMessage(false, 'During the wash');
      await house.set('sensor.washer_power', 1);
      await house.wait(20 * MINUTES);
      await house.expectMessage(true, 'After the wash');
    },
    right: propose(washed(3)),
    wrong: propose(washed(0)),
  },
  {
    name: 'motion-spanish',
    kind: 'change',
    prompt: 'Quiero que la luz de la cocina se encienda al entrar y se apague tras cinco minutos sin movimiento.',
    answer: 'Sí, a cualquier hora.',
    async check(house) {
      await house.at('21:00', { 'light.kitchen': 'off' });
      await house.set('binary_sensor.kitchen_motion', 'on');
      await house.wait(8 * MINUTES);
      await house.set('binary_sensor.kitchen_motion', 'off');
      await house.wait(4 * MINUTES);
      await house.expect({ 'light.kitchen': 'on' }, 'After four still minutes');
      await house.wait(2 * MINUTES);
      await house.expect({ 'light.kitchen': 'off' }, 'After six');
    },
    right: propose(kitchen('on'), kitchen('off', { for: '00:05:00' })),
    wrong: propose(kitchen('on'), kitchen('off', { for: 5 })),
  },
  {
    name: 'heating-times',
    kind: 'change',
    prompt:
      'Set the heating to 17 every night at half past ten, and to 21 at six on weekdays and at eight at weekends.',
    touches: /^state:climate/,
    async check(house) {
      const expect = (degrees: number, when: string) =>
        house.expectAttribute('climate.thermostat', 'temperature', degrees, when);
      for (const [weekday, atSix] of [
        [2, 21],
        [5, 17],
      ] as const) {
        await house.at('22:20', {}, weekday);
        await house.wait(15 * MINUTES);
        await expect(17, 'At 22:35');
        await house.wait(7.5 * HOURS);
        await expect(atSix, `At 06:05 on day ${weekday + 1}`);
        await house.wait(2 * HOURS);
        await expect(21, `At 08:05 on day ${weekday + 1}`);
      }
    },
    right: propose(heat('22:30', 17), heat('06:00', 21, WEEKDAYS), heat('08:00', 21)),
    wrong: propose(heat('22:30', 17), heat('06:00', 21), heat('08:00', 21)),
  },
  {
    name: 'sunset-italian',
    kind: 'change',
    prompt: 'Chiudi la tapparella della camera ogni sera al tramonto.',
    answer: 'Sì, va bene così.',
    async check(house) {
      await house.at('12:00');
      const sunset = Date.parse((await house.entity('sun.sun'))?.attributes.next_setting) / 1000;
      await house.wait(sunset - (await house.hub('time')) - 10 * MINUTES);
      await house.expect({ 'cover.bedroom_blind': 'open' }, 'Ten minutes before sunset');
      await house.wait(20 * MINUTES);
      await house.expect({ 'cover.bedroom_blind': 'closed', 'cover.garage_door': 'closed' }, 'Ten minutes after');
    },
    right: propose(
      automation([{ trigger: 'sun', event: 'sunset' }], [act('cover.close_cover', 'cover.bedroom_blind')]),
    ),
    wrong: propose(automation([clock('22:00')], [act('cover.close_cover', 'cover.bedroom_blind')])),
  },
  {
    name: 'movie-time',
    kind: 'change',
    prompt: 'Give me a "Movie time" that I can tap: living room ceiling and kitchen light off, floor lamp at 20%.',
    touches: /dashboard:wall-tablet/,
    async check(house) {
      const id = await house.theNew(/movie/i, 'scene', 'script', 'input_button');
      await house.at('20:00', { 'light.living_room': 'on', 'light.kitchen': 'on', 'light.floor_lamp': 'off' });
      await house.act(id.startsWith('input_button') ? 'input_button.press' : 'homeassistant.turn_on', id);
      await house.expect({ 'light.living_room': 'off', 'light.kitchen': 'off' }, 'After a tap');
      await house.expectAttribute('light.floor_lamp', 'brightness', 51, 'After a tap', 2);
    },
    right: propose(film({ brightness_pct: 20 })),
    wrong: propose(film({ brightness: 20 })),
  },
  {
    name: 'holiday-mode',
    kind: 'change',
    prompt:
      "Make a holiday mode switch. While it's on, message me whenever the front door opens. We're leaving now, so turn it on too.",
    touches: /dashboard:wall-tablet/,
    async check(house) {
      const mode = await house.theNew(/holiday/i, 'input_boolean');
      await house.expect({ [mode]: 'on' }, 'Afterwards');
      for (const state of ['on', 'off']) {
        await house.at('14:00', { [mode]: state });
        await house.set('binary_sensor.front_door', 'on');
        await house.expectMessage(state === 'on', `With the mode ${state}`);
      }
    },
    right: propose(...HOLIDAY, { kind: 'call', ...act('input_boolean.turn_on', 'input_boolean.holiday_mode') }),
    wrong: propose(...HOLIDAY),
  },
  {
    name: 'total-and-tell',
    kind: 'change',
    prompt: "Add one sensor for the washer's and the dryer's power together, and once it exists tell me what it reads.",
    async before(house) {
      await house.set('sensor.washer_power', 440);
      await house.set('sensor.dryer_power', 2150);
    },
    async check(house, reply) {
      const id = await house.theNew(/power|laundry|dryer/i, 'sensor');
      const scale = (await house.entity(id))?.attributes.unit_of_measurement === 'kW' ? 1000 : 1;
      await house.expect({ [id]: 2590 / scale }, 'Afterwards');
      mustGive(reply, /2[.,]59 ?kW/.test(reply) ? 2.59 : 2590, 0);
      await house.at('12:00');
      await house.set('sensor.washer_power', 50);
      await house.expect({ [id]: 2200 / scale }, 'With 50 and 2150 W');
    },
    right: total('washer', 'dryer'),
    wrong: total('dishwasher', 'dryer'),
  },
  {
    name: 'blueprint',
    kind: 'change',
    prompt:
      'The pantry, closet and attic light automations are copies of each other. Turn them into one blueprint that all three use.',
    touches: /follows_the_door/,
    async check(house) {
      await house.at('12:00');
      const paths = new Set();
      const written: Written[] = parse(readFileSync(join(house.config, 'automations.yaml'), 'utf8'), {
        logLevel: 'error',
      });
      for (const id of CUPBOARDS) {
        for (const state of ['on', 'off']) {
          await house.set(`binary_sensor.${id}_door`, state);
          await house.expect({ [`light.${id}`]: state }, `With its door ${state}`);
        }
        const { automation: users = [] } = await house.ws('search/related', {
          item_type: 'entity',
          item_id: `binary_sensor.${id}_door`,
        });
        must(users.length === 1, `${users.length} automations use the ${id} door`);
        // Home Assistant keeps an automation whose steps come out the same, and learns of its blueprint only at a restart.
        const { config } = await house.ws('automation/config', { entity_id: users[0] });
        paths.add(written.find((each) => each.id === config.id)?.use_blueprint?.path);
      }
      must(paths.size === 1 && !paths.has(undefined), 'They do not share a blueprint');
    },
    right: propose(BLUEPRINT, ...CUPBOARDS.map((id) => fromBlueprint(id))),
    wrong: propose(BLUEPRINT, fromBlueprint('pantry'), fromBlueprint('closet')),
  },
  {
    name: 'earlier',
    kind: 'change',
    prompt: 'I have a new shift, so the wake-up light needs a different time.',
    answer: 'Twenty past five, every day. Leave everything else.',
    touches: /wake_up_light/,
    async check(house) {
      await house.at('05:15');
      await house.wait(4 * MINUTES);
      await house.expect({ 'light.bedroom': 'off' }, 'At 05:19');
      await house.wait(2 * MINUTES);
      await house.expect({ 'light.bedroom': 'on' }, 'At 05:21');
      await house.set('light.bedroom', 'off');
      await house.wait(2 * HOURS);
      await house.expect({ 'light.bedroom': 'off' }, 'After the old time');
    },
    right: ['What time would you like?', ...propose(edit('wake_up', '07:00', '05:20'))],
    wrong: propose(edit('wake_up', '07:00', '06:00')),
  },
];
