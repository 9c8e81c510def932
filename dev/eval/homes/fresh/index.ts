// Another home, for scoring. Whoever mends the prompt or the tools should not read this folder.
import type { Device, Home } from '../../job.ts';
import { briefly, main, meter, reading, remember, sensing, thermostat } from '../furnishings.ts';
import { FILES } from './files.ts';
import { FRESH_JOBS } from './jobs.ts';

const heat = (of: string, value: number) =>
  reading(`sensor.${of}_temperatura`, 'Temperatura', 'temperature', value, '°F');

const DEVICES: Device[] = [
  ['Luz de la ramada', 'Patio', [main('light.ramada', 'off')]],
  ['Luz de la alberca', 'Patio', [main('light.alberca', 'off')]],
  ['Bomba de la alberca', 'Patio', [main('switch.bomba', 'on')]],
  ['Sonda de la alberca', 'Patio', [heat('alberca', 79)]],
  ['Reja de la alberca', 'Patio', [sensing('binary_sensor.reja_alberca', null, 'door')]],
  ['Goteo de la huerta', 'Patio', [main('switch.goteo', 'off')]],
  ['Tierra de la huerta', 'Patio', [reading('sensor.huerta_humedad', 'Humedad', 'moisture', 41, '%')]],
  ['Luz de la cochera', 'Cochera', [main('light.cochera', 'off')]],
  ['Portón', 'Cochera', [main('cover.porton', 'closed', { device_class: 'gate' })]],
  ['Medidor de agua', 'Cochera', [reading('sensor.medidor_agua', 'Consumo', 'water', 48_000, 'gal')]],
  ['Luz del taller', 'Taller', [main('light.taller', 'off')]],
  ['Extractor', 'Taller', [main('switch.extractor', 'off')]],
  ['Termómetro del taller', 'Taller', [heat('taller', 84)]],
  ['Minisplit', 'Estancia', [thermostat('climate.minisplit', 'cool', 76, '°F')]],
  ['Puerta corrediza', 'Estancia', [sensing('binary_sensor.puerta_corrediza', null, 'door')]],
  ['Candil', 'Estancia', [main('light.candil', 'on')]],
  ['Luz de la recámara', 'Recámara', [main('light.recamara', 'off')]],
];

export const fresh: Home = {
  floors: { Afuera: ['Patio', 'Cochera'], Adentro: ['Estancia', 'Recámara', 'Taller'] },
  devices: DEVICES,
  gone: [],
  phones: ['mobile_app_lupe', 'mobile_app_beto'],
  files: FILES,
  jobs: FRESH_JOBS,

  async furnish(house) {
    await meter(house, 'sensor.medidor_agua', ({ hour, dayOfWeek }) => (hour === 5 ? 90 + 17 * dayOfWeek : 6));
    await house.ws('energy/save_prefs', {
      energy_sources: [{ type: 'water', stat_energy_from: 'sensor.medidor_agua' }],
    });
    await remember(house, {
      'sensor.taller_temperatura': ({ hour, day }) => ({ 0: 99 + 2 * (day % 4) - 2 * Math.abs(hour - 15) }),
      'sensor.alberca_temperatura': ({ hour }) => ({ 0: 78 + (hour % 4) }),
      'sensor.huerta_humedad': ({ hour, day }) => ({ 0: 36 + 5 * (day % 4) - (hour % 3) }),
      'binary_sensor.puerta_corrediza': briefly(10, 16, 17),
    });
  },
};
