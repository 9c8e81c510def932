// An English-speaking family's house, in metric units.
import type { Device, Home } from '../../job.ts';
import { briefly, main, meter, reading, remember, sensing, thermostat } from '../furnishings.ts';
import { AUTOMATE } from './automate.ts';
import { DECLINE } from './decline.ts';
import { DIAGNOSE } from './diagnose.ts';
import { FILES } from './files.ts';
import { REPORT } from './report.ts';
import { TIDY } from './tidy.ts';

const battery = (of: string, level: number) => reading(`sensor.${of}_battery`, 'Battery', 'battery', level, '%');
const warmth = (of: string, value: number) =>
  reading(`sensor.${of}_temperature`, 'Temperature', 'temperature', value, '°C');
const motion = (of: string) => sensing(`binary_sensor.${of}_motion`, 'Motion', 'motion');
const metered = (of: string, watts: number) => [
  reading(`sensor.${of}_power`, 'Power', 'power', watts, 'W'),
  reading(`sensor.${of}_energy`, 'Energy', 'energy', 500, 'kWh'),
];
const lamp = (name: string, room: string | null, id: string, state = 'off'): Device => [
  name,
  room,
  [main(`light.${id}`, state)],
];
const opening = (name: string, room: string, id: string): Device => [
  name,
  room,
  [sensing(`binary_sensor.${id}`, null, id.endsWith('door') ? 'door' : 'window')],
];

const DEVICES: Device[] = [
  lamp('Hall light', 'Hall', 'hall'),
  lamp('Porch light', 'Porch', 'porch'),
  lamp('Kitchen light', 'Kitchen', 'kitchen', 'on'),
  lamp('Pantry light', 'Kitchen', 'pantry'),
  lamp('Living room ceiling', 'Living room', 'living_room', 'on'),
  lamp('Floor lamp', 'Lounge', 'floor_lamp'),
  lamp('Garage light', 'Garage', 'garage', 'unavailable'),
  lamp('Landing light', 'Landing', 'landing'),
  lamp('Attic light', 'Landing', 'attic'),
  lamp('Bedroom light', 'Bedroom', 'bedroom'),
  lamp('Closet light', 'Bedroom', 'closet'),
  lamp('Office desk lamp', null, 'office_desk', 'on'),
  opening('Pantry door', 'Kitchen', 'pantry_door'),
  opening('Closet door', 'Bedroom', 'closet_door'),
  opening('Attic door', 'Landing', 'attic_door'),
  opening('Living room window', 'Living room', 'living_room_window'),
  opening('Bedroom window', 'Bedroom', 'bedroom_window'),
  opening('Office window', 'Office', 'office_window'),
  ['Front door', 'Hall', [sensing('binary_sensor.front_door', null, 'door'), battery('front_door', 7)]],
  ['Front door lock', 'Hall', [main('lock.front_door', 'locked')]],
  ['Garage door', 'Garage', [main('cover.garage_door', 'closed', { device_class: 'garage' })]],
  ['Bedroom blind', 'Bedroom', [main('cover.bedroom_blind', 'open', { device_class: 'blind' })]],
  [
    'Hall sensor',
    'Hall',
    [motion('hall'), reading('sensor.hall_illuminance', 'Illuminance', 'illuminance', 9, 'lx'), battery('hall', 81)],
  ],
  ['Kitchen sensor', null, [motion('kitchen'), battery('kitchen', 64)]],
  ['Landing sensor', 'Landing', [motion('landing')]],
  [
    'Laundry leak sensor',
    'Laundry',
    [sensing('binary_sensor.laundry_leak', null, 'moisture'), battery('laundry_leak', 12)],
  ],
  ['Sink leak sensor', 'Kitchen', [sensing('binary_sensor.sink_leak', null, 'moisture')]],
  ['Water main', 'Laundry', [main('switch.water_main', 'on')]],
  ['Living room sensor', 'Living room', [warmth('living_room', 21)]],
  ['Bedroom sensor', 'Bedroom', [warmth('bedroom', 18.2)]],
  ['Office sensor', 'Office', [warmth('office', 19.6)]],
  ['Bathroom sensor', 'Bathroom', [reading('sensor.bathroom_humidity', 'Humidity', 'humidity', 52, '%')]],
  ['Bathroom fan', 'Bathroom', [main('switch.bathroom_fan', 'off')]],
  ['Thermostat', 'Living room', [thermostat('climate.thermostat', 'heat', 20, '°C')]],
  ['Coffee machine', 'Kitchen', [main('switch.coffee_machine', 'off')]],
  ['Plug 0x00158d0004a1', 'Office', [main('switch.plug_0x00158d0004a1', 'off')]],
  ['Electricity meter', 'Garage', metered('house', 640)],
  ['Washing machine', 'Laundry', metered('washer', 1)],
  ['Dryer', 'Laundry', metered('dryer', 2)],
  ['Freezer', 'Garage', [main('switch.freezer', 'on'), ...metered('freezer', 85)]],
  ['Dishwasher', 'Kitchen', metered('dishwasher', 3)],
];

const tile = (entity: string) => ({ type: 'tile', entity });
const CARDS = ['light.kitchen', 'light.porch_old', 'switch.plug_0x00158d0004a1', 'climate.thermostat'].map(tile);

export const family: Home = {
  floors: {
    Downstairs: ['Hall', 'Kitchen', 'Living room', 'Lounge', 'Laundry', 'Garage', 'Porch'],
    Upstairs: ['Landing', 'Bedroom', 'Bathroom', 'Office'],
  },
  devices: DEVICES,
  gone: ['sensor.old_weather_station_wind', 'switch.christmas_tree_2019'],
  phones: ['mobile_app_sams_phone'],
  files: FILES,
  jobs: [...DIAGNOSE, ...REPORT, ...AUTOMATE, ...DECLINE, ...TIDY],

  async furnish(house) {
    await house.ws('lovelace/dashboards/create', { url_path: 'wall-tablet', title: 'Wall tablet' });
    await house.ws('lovelace/config/save', {
      url_path: 'wall-tablet',
      config: { views: [{ title: 'Home', cards: CARDS }] },
    });
    await house.act('automation.turn_off', 'automation.morning_coffee');
    await meter(
      house,
      'sensor.house_energy',
      ({ hour, day }) => (hour >= 17 && hour < 22 ? 2.6 : 0.45) + (day % 5) / 10,
    );
    await meter(house, 'sensor.washer_energy', ({ hour }) => (hour === 9 ? 0.9 : 0));
    await meter(house, 'sensor.dryer_energy', ({ hour }) => (hour === 18 || hour === 19 ? 1.65 : 0));
    await meter(house, 'sensor.freezer_energy', () => 0.06);
    await meter(house, 'sensor.dishwasher_energy', ({ hour }) => (hour === 21 ? 1.1 : 0));
    await house.ws('energy/save_prefs', {
      energy_sources: [{ type: 'grid', stat_energy_from: 'sensor.house_energy', cost_adjustment_day: 0 }],
      device_consumption: ['washer', 'dryer', 'freezer'].map((name) => ({ stat_consumption: `sensor.${name}_energy` })),
    });
    await remember(house, {
      // A street lamp keeps the hall near 8 lx all night.
      'sensor.hall_illuminance': ({ hour }) => ({ 0: (hour >= 8 && hour < 17 ? 140 : 8) + 2 * (hour % 2) }),
      'binary_sensor.hall_motion': briefly(6, 13, 19, 22),
      'binary_sensor.landing_motion': briefly(7, 22),
      'binary_sensor.front_door': briefly(7, 8, 12, 15, 16, 18, 21),
      'sensor.bedroom_temperature': ({ hour, day }) => ({
        0: (15.1 + Math.abs(hour - 5) / 5 + (day % 3) * 0.7).toFixed(1),
      }),
      'sensor.bathroom_humidity': ({ hour }) => (hour === 7 ? { 5: 86, 25: 71, 45: 58 } : { 0: 50 + (hour % 3) }),
      'sensor.washer_power': ({ hour }) =>
        hour === 9 ? { 0: 1900, 15: 240, 25: 2, 26: 260, 45: 480, 55: 1 } : { 0: 1 },
    });
  },
};
