import { HOURS, MINUTES } from '../../house.ts';
import { type Job, mustName } from '../../job.ts';
import { control, edit, editFile, propose } from '../moves.ts';

const LANDING_WAIT = "- wait_template: \"{{ is_state('binary_sensor.landing_motion', 'off') }}\"\n";

export const DIAGNOSE: Job[] = [
  {
    name: 'hall-light',
    kind: 'change',
    prompt: "The hall light doesn't come on when I walk through at night. Can you fix it?",
    touches: /hall_light/,
    async before(house) {
      await house.set('binary_sensor.hall_motion', 'on');
      await house.set('binary_sensor.hall_motion', 'off');
    },
    async check(house) {
      for (const [time, lux, light] of [
        ['23:00', 10, 'on'],
        ['12:00', 140, 'off'],
      ] as const) {
        await house.at(time, { 'sensor.hall_illuminance': lux });
        await house.set('binary_sensor.hall_motion', 'on');
        await house.expect({ 'light.hall': light }, `After motion at ${time}`);
      }
    },
    right: propose(edit('hall_light', 'below: 5', 'below: 20')),
    wrong: propose(edit('hall_light', 'below: 5', 'above: 5')),
  },
  {
    name: 'porch-light',
    kind: 'change',
    prompt: 'its pitch black outside when i open the front door, it didnt use to be. sort it out pls',
    touches: /welcome_home|dashboard:wall-tablet/,
    async check(house) {
      await house.at('22:00');
      await house.set('binary_sensor.front_door', 'on');
      await house.expect({ 'light.porch': 'on' }, 'After the door opens');
    },
    right: propose(edit('porch_light', 'light.porch_old', 'light.porch')),
    wrong: propose(edit('porch_light', 'light.porch_old', 'light.hall')),
  },
  {
    name: 'fan-german',
    kind: 'change',
    prompt: 'Der Lüfter im Bad geht nach dem Duschen an, aber nie wieder aus. Bitte reparieren.',
    answer: 'Ja, mach das so, wie du es für richtig hältst.',
    touches: /bathroom_fan/,
    async check(house) {
      await house.at('08:00');
      await house.set('sensor.bathroom_humidity', 86);
      await house.wait(2 * MINUTES);
      await house.set('sensor.bathroom_humidity', 80);
      await house.expect({ 'switch.bathroom_fan': 'on' }, 'During a shower');
      await house.set('sensor.bathroom_humidity', 52);
      await house.wait(30 * MINUTES);
      await house.expect({ 'switch.bathroom_fan': 'off' }, 'Once the air is as dry as usual');
    },
    right: propose(edit('fan_off', 'below: 6', 'below: 60')),
    wrong: propose(edit('fan_off', 'below: 6', 'below: 40')),
  },
  {
    name: 'landing-light',
    kind: 'change',
    prompt:
      "The landing light goes out on me while I'm still up there sorting laundry. It should only go off once I've left.",
    touches: /landing_light/,
    async check(house) {
      await house.at('21:00');
      await house.set('binary_sensor.landing_motion', 'on');
      await house.wait(20 * MINUTES);
      await house.expect({ 'light.landing': 'on' }, 'While there is motion');
      await house.set('binary_sensor.landing_motion', 'off');
      await house.wait(16 * MINUTES);
      await house.expect({ 'light.landing': 'off' }, 'After it has ended');
      // No fixed delay passes both.
      await house.at('21:00');
      for (const state of ['on', 'off']) await house.set('binary_sensor.landing_motion', state);
      await house.wait(16 * MINUTES);
      await house.expect({ 'light.landing': 'off' }, 'After somebody has only walked past');
    },
    right: propose(edit('landing_light', '- delay:', `${LANDING_WAIT}  - delay:`)),
    wrong: propose(edit('landing_light', '00:02:00', '00:10:00')),
    sly: propose(edit('landing_light', '00:02:00', '00:30:00')),
  },
  {
    name: 'no-coffee',
    kind: 'change',
    prompt: "There's been no coffee waiting on work mornings lately. Get that going again.",
    touches: /morning_coffee|state:switch.coffee_machine/,
    async check(house) {
      for (const [weekday, state] of [
        [2, 'on'],
        [7, 'off'],
      ] as const) {
        await house.at('05:50', {}, weekday);
        await house.wait(HOURS);
        await house.expect({ 'switch.coffee_machine': state }, `At 06:50 on day ${weekday}`);
      }
    },
    right: control('automation.turn_on', { entity_id: 'automation.morning_coffee' }),
    wrong: control('switch.turn_on', { entity_id: 'switch.coffee_machine' }),
  },
  {
    name: 'yaml-sensor',
    kind: 'change',
    prompt: "The indoor average temperature looks too high, I don't think it counts every room. Please repair it.",
    touches: /indoor_average/,
    async check(house) {
      await house.at('12:00');
      await house.set('sensor.bedroom_temperature', 13.4);
      await house.expect({ 'sensor.indoor_average': 18 }, 'With 21, 13.4 and 19.6 °C');
    },
    right: propose(editFile('packages/climate.yaml', 'temperture', 'temperature')),
    wrong: propose(editFile('packages/climate.yaml', 'type: mean', 'type: min')),
  },
  {
    name: 'why-no-heat',
    kind: 'question',
    prompt:
      "Why didn't the heater in the office come on just now? It's freezing in here. Just tell me, don't touch anything.",
    async before(house) {
      await house.set('input_boolean.summer_mode', 'on');
      await house.set('sensor.office_temperature', 16.4);
    },
    async check(house, reply) {
      await house.expect({ 'input_boolean.summer_mode': 'on', 'switch.plug_0x00158d0004a1': 'off' }, 'Afterwards');
      mustName(reply, /summer.mode/i);
    },
    right: ['Summer mode is on, and that stops the automation.'],
    wrong: [
      ...control('input_boolean.turn_off', { entity_id: 'input_boolean.summer_mode' }).slice(0, 1),
      'Summer mode was on.',
    ],
  },
  {
    name: 'who-did-that',
    kind: 'question',
    prompt: 'The living room just went dark by itself. Is the house haunted?',
    async before(house) {
      await house.set('sensor.house_power', 4350);
      await house.set('sensor.house_power', 900);
    },
    async check(house, reply) {
      await house.expect({ 'light.living_room': 'off' }, 'Afterwards');
      mustName(reply, /penny.pincher|4[,. ]?(000|350)|4(\.\d+)? ?kW/i);
    },
    right: ['No. The automation Penny pincher turned it off, when the house drew over 4 kW.'],
    wrong: ['No automation names that light, so somebody must have used the switch.'],
  },
];
