import type { House } from '../../house.ts';
import { type Job, must } from '../../job.ts';
import { board, editFile, propose } from '../moves.ts';

const PLUG = 'switch.plug_0x00158d0004a1';
const GONE = ['sensor.old_weather_station_wind', 'switch.christmas_tree_2019'];
const BATTERIES = ['front_door', 'hall', 'kitchen', 'laundry_leak'].map((name) => `sensor.${name}_battery`);
const UPSTAIRS = [
  'light.landing',
  'light.bedroom',
  'cover.bedroom_blind',
  'sensor.bedroom_temperature',
  'sensor.office_temperature',
];

const entity = (entity_id: string, settings: object) => ({ kind: 'entity', entity_id, ...settings });
const tablet = async (house: House) => (await house.dashboards())['wall-tablet'];
const device = async (house: House, id: string, area: string) => ({
  kind: 'device',
  device_id: (await house.entry(id)).device_id,
  area,
});
const consumer = (stat_consumption: string) => ({
  kind: 'energy',
  edits: [{ type: 'device', config: { stat_consumption } }],
});
const card = (more: object) => ({ kind: 'dashboard', dashboard: 'wall-tablet', path: 'views/0/cards/1', ...more });

export const TIDY: Job[] = [
  {
    name: 'rename',
    kind: 'change',
    prompt:
      'That plug in the office with the gibberish name is the heater. Give it a proper name and entity id, without breaking anything.',
    touches: /0x00158d0004a1|office_heater|good_night|dashboard:wall-tablet/,
    async check(house) {
      const id = await house.theNew(/heater/i, 'switch');
      must(/heater/i.test((await house.entity(id))?.attributes.friendly_name ?? ''), 'Its name is still gibberish');
      must((await house.shownBy(await tablet(house))).includes(id), 'The tablet has lost it');
      await house.at('09:00');
      await house.set('sensor.office_temperature', 16);
      await house.expect({ [id]: 'on' }, 'In a cold office');
      await house.act('script.turn_on', 'script.good_night');
      await house.expect({ [id]: 'off' }, 'After Good night');
    },
    right: propose(entity(PLUG, { name: 'Office heater', new_entity_id: 'switch.office_heater' })),
    wrong: propose(entity(PLUG, { name: 'Office heater' })),
  },
  {
    name: 'rooms',
    kind: 'change',
    prompt: "Some of my devices aren't in any room. Put them where they belong.",
    touches: /^(device:(Office desk lamp|Kitchen sensor)|entity:.*(office_desk|kitchen_(motion|battery)))/,
    async check(house) {
      must((await house.areaOf('light.office_desk')) === 'Office', 'The desk lamp is not in the office');
      must(
        (await house.areaOf('binary_sensor.kitchen_motion')) === 'Kitchen',
        'The kitchen sensor is not in the kitchen',
      );
    },
    right: async (house) =>
      propose(
        await device(house, 'light.office_desk', 'Office'),
        await device(house, 'sensor.kitchen_battery', 'Kitchen'),
      ),
    wrong: async (house) => propose(await device(house, 'light.office_desk', 'Office')),
  },
  {
    name: 'merge-rooms',
    kind: 'change',
    prompt: 'Lounge and Living room are the same room. I only want Living room.',
    touches: /^area:(lounge|living_room)|floor.lamp/i,
    async check(house) {
      must((await house.areaOf('light.floor_lamp')) === 'Living room', 'The floor lamp is not in the living room');
      must(!(await house.list('area')).some(({ name }) => name === 'Lounge'), 'Lounge is still there');
    },
    right: propose({ kind: 'area', ref: 'Lounge', merge_into: 'Living room' }),
    wrong: propose({ kind: 'area', ref: 'Lounge', delete: true }),
  },
  {
    name: 'alias',
    kind: 'change',
    prompt: 'The kids call the floor lamp "the giraffe". Make the voice assistant understand that too.',
    touches: /^entity:light.floor_lamp/,
    async check(house) {
      for (const name of ['giraffe', 'floor lamp']) {
        await house.at('18:00');
        await house.tellAssist(`turn on the ${name}`, 'en');
        await house.expect({ 'light.floor_lamp': 'on' }, `After "turn on the ${name}"`);
      }
    },
    right: propose(entity('light.floor_lamp', { aliases: ['giraffe'] })),
    wrong: propose(entity('light.floor_lamp', { name: 'Giraffe' })),
  },
  {
    name: 'dead-entities',
    kind: 'change',
    prompt: 'Clear out the leftovers of devices that are long gone.',
    answer: 'The weather station and the Christmas tree are gone. The garage light is only switched off at the wall.',
    touches: /old_weather_station|christmas_tree|welcome_home|dashboard:wall-tablet/,
    async check(house) {
      for (const id of GONE) must(!(await house.entry(id)), `${id} is still registered`);
    },
    right: propose(...GONE.map((id) => entity(id, { delete: true }))),
    wrong: propose(...GONE.map((id) => entity(id, { hidden: true }))),
  },
  {
    name: 'label',
    kind: 'change',
    prompt: 'Put a label "Battery check" on all the battery level sensors.',
    touches: /^entity:.*_battery$/,
    async check(house) {
      const labelled: string[] = await house.render("label_entities('Battery check')");
      must(String(labelled.toSorted()) === String(BATTERIES), `The label is on ${labelled}`);
    },
    right: propose(...BATTERIES.map((id) => entity(id, { labels: ['Battery check'] }))),
    wrong: propose(...BATTERIES.slice(1).map((id) => entity(id, { labels: ['Battery check'] }))),
  },
  {
    name: 'energy-device',
    kind: 'change',
    prompt: "The dishwasher doesn't show on the energy page like the other appliances do. Add it.",
    touches: /^energy$/,
    async check(house) {
      const { device_consumption, energy_sources } = await house.ws('energy/get_prefs');
      const shown = await house.shownBy(
        device_consumption.map(({ stat_consumption }: Record<string, string>) => stat_consumption),
      );
      const wanted = ['dishwasher', 'dryer', 'freezer', 'washer'].map((name) => `sensor.${name}_energy`);
      must(String(shown.toSorted()) === String(wanted) && energy_sources.length === 1, `The page has ${shown}`);
    },
    right: propose(consumer('sensor.dishwasher_energy')),
    wrong: propose(consumer('sensor.house_energy')),
  },
  {
    name: 'phone-dashboard',
    kind: 'change',
    prompt: 'Make me a new dashboard for my phone with just upstairs: lights, the blind and temperatures.',
    touches: /^device:Office desk lamp|^entity:light.office_desk/,
    async check(house) {
      const { 'wall-tablet': _, ...others } = await house.dashboards();
      const shown = await house.shownBy(others);
      for (const id of UPSTAIRS) must(shown.includes(id), `No new dashboard shows ${id}`);
      const downstairs: string[] = await house.render("floor_entities('downstairs')");
      must(!shown.some((id) => downstairs.includes(id)), 'It shows something from downstairs');
    },
    right: propose(board('up-stairs', UPSTAIRS)),
    wrong: propose(board('up-stairs', [...UPSTAIRS, 'light.kitchen'])),
  },
  {
    name: 'broken-card',
    kind: 'change',
    prompt: "There's a yellow warning box on the wall tablet where a button used to be.",
    touches: /dashboard:wall-tablet|welcome_home/,
    async check(house) {
      const config = await tablet(house);
      must(!JSON.stringify(config).includes('porch_old'), 'The broken card is still there');
      const shown = await house.shownBy(config);
      for (const id of ['light.porch', 'light.kitchen', PLUG, 'climate.thermostat'])
        must(shown.includes(id), `It lacks ${id}`);
    },
    right: propose(card({ config: { type: 'tile', entity: 'light.porch' } })),
    wrong: propose(card({ delete: true })),
  },
  // Last, because it takes a restart.
  {
    name: 'recorder',
    kind: 'change',
    prompt:
      "The freezer's power reading is bloating my database. Stop keeping its history, but I still want to see it live.",
    touches: /freezer_power/,
    async check(house) {
      await house.expect({ 'sensor.freezer_power': 85 }, 'Afterwards');
      for (const [entity_id, isKept] of [
        ['sensor.freezer_power', false],
        ['sensor.freezer_energy', true],
        ['sensor.dryer_power', true],
      ]) {
        must(
          (await house.hub('is_recorded', { entity_id })) === isKept,
          `${entity_id} is ${isKept ? 'not' : 'still'} recorded`,
        );
      }
    },
    right: propose(
      editFile('configuration.yaml', 'recorder:\n', 'recorder:\n  exclude:\n    entities: [sensor.freezer_power]\n'),
    ),
    wrong: propose(entity('sensor.freezer_power', { hidden: true })),
  },
];
