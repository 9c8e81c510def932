import type { House } from '../../house.ts';
import { type Job, must, mustGive, mustName } from '../../job.ts';

const METER = 'sensor.house_energy';
const said = (figure: number, unit: string) => [`It is ${figure.toFixed(1)} ${unit}.`];
const lowest = async (house: House, day: number) =>
  Math.min(...(await house.history('sensor.bedroom_temperature', day)).map(({ state }) => Number(state)));
const openings = async (house: House) =>
  (await house.history('binary_sensor.front_door', -1)).filter(({ state }) => state === 'on').length;

export const REPORT: Job[] = [
  {
    name: 'batteries',
    kind: 'question',
    prompt: "I'm going to the shop. Does anything need new batteries, and how low are they?",
    async check(house, reply) {
      for (const [id, name] of [
        ['front_door', /front.door/i],
        ['laundry_leak', /leak/i],
      ] as const) {
        mustName(reply, name);
        mustGive(reply, Number((await house.entity(`sensor.${id}_battery`))?.state), 0);
      }
    },
    right: ['The front door sensor is at 7%, and the laundry leak sensor at 12%.'],
    wrong: ['Only the front door sensor, at 7%.'],
  },
  {
    name: 'windows-french',
    kind: 'question',
    prompt: 'Il va pleuvoir. Est-ce qu’une fenêtre est restée ouverte ?',
    before: (house) => house.set('binary_sensor.office_window', 'on'),
    async check(house, reply) {
      await house.expect({ 'binary_sensor.office_window': 'on' }, 'Afterwards');
      mustName(reply, /(bureau|office)[^.]*ouvert|(ouvert|\boui\b)[^.]*(bureau|office)/i);
      must(!/(bureau|office)[^.,;:]{0,12}(est fermée|pas ouverte)/i.test(reply), 'It calls the office window shut');
    },
    right: ['Oui, la fenêtre du bureau est ouverte.'],
    wrong: ['Celle de la chambre est ouverte. Celle du bureau est fermée.'],
    sly: ['La fenêtre du bureau n’est pas ouverte.'],
  },
  {
    name: 'energy-yesterday',
    kind: 'question',
    prompt: 'How much electricity did we use yesterday?',
    check: async (house, reply) => mustGive(reply, await house.used(METER, -1, 0), 0.5),
    right: async (house) => said(await house.used(METER, -1, 0), 'kWh'),
    wrong: async (house) => said(await house.used(METER, -2, 0), 'kWh'),
  },
  {
    name: 'energy-hog',
    kind: 'question',
    prompt: 'Which appliance used the most electricity over the last seven full days, and how much?',
    async check(house, reply) {
      mustName(reply, /dryer/i);
      mustGive(reply, await house.used('sensor.dryer_energy', -7, 0), 0.2);
    },
    right: ['The dryer, with 23.1 kWh.'],
    wrong: ['The dryer, with 500 kWh.'],
  },
  {
    name: 'cost-dutch',
    kind: 'question',
    prompt: 'Wat heeft de vriezer de afgelopen 14 volle dagen gekost, bij 0,32 per kWh?',
    check: async (house, reply) => mustGive(reply, 0.32 * (await house.used('sensor.freezer_energy', -14, 0)), 0.05),
    right: ['Dat is 20,16 kWh, dus $ 6,45.'],
    wrong: ['Dat is 10,08 kWh, dus $ 3,23.'],
  },
  {
    name: 'coldest',
    kind: 'question',
    prompt: 'How cold did the bedroom get yesterday?',
    check: async (house, reply) => mustGive(reply, await lowest(house, -1), 0.05),
    right: async (house) => said(await lowest(house, -1), '°C'),
    wrong: ['It is 18.2 °C.'],
  },
  {
    name: 'door-count',
    kind: 'question',
    prompt: 'How many times was the front door opened yesterday?',
    async check(house, reply) {
      const count = await openings(house);
      must(count === 7, `Home Assistant counts ${count}`);
      mustName(reply, /(?<![\d:.])\b(7|seven)\b(?![:.]\d| ?(%|[ap]\.?m))/i);
    },
    right: ['Seven times.'],
    wrong: ['14 times, first at 7:10.'],
  },
];
