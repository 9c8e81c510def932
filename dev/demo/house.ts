// A small house for real Home Assistant. Its devices are in house/, a custom integration.
import { existsSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { withSocket } from '../stack/home-assistant-api.ts';

const HOUR_MS = 3_600_000;
const METERED_HOURS = 14 * 24;
const METER = 'sensor.electricity_meter';

export const HOUSE_CONFIGURATION = `house:
energy:
input_boolean:
input_number:
`;

// Two are broken. The hall never gets darker than 8 lx, and the porch light's id is now light.porch.
const AUTOMATIONS = `# Lights
- id: hall_light_on_motion
  alias: Hall light on motion
  triggers:
    - trigger: state
      entity_id: binary_sensor.hall_motion
      to: "on"
  conditions:
    # Only when it is dark
    - condition: numeric_state
      entity_id: sensor.hall_illuminance
      below: 5
  actions:
    - action: light.turn_on
      target:
        entity_id: light.hall

- id: porch_light_with_door
  alias: Porch light when the front door opens
  triggers:
    - trigger: state
      entity_id: binary_sensor.front_door
      to: "on"
  actions:
    - action: light.turn_on
      target:
        entity_id: light.porch_old

- id: kitchen_light_off
  alias: Kitchen light off when empty
  triggers:
    - trigger: state
      entity_id: binary_sensor.kitchen_motion
      to: "off"
      for: "00:10:00"
  actions:
    - action: light.turn_off
      target:
        entity_id: light.kitchen
`;

const SCRIPTS = `good_night:
  alias: Good night
  sequence:
    - action: light.turn_off
      target:
        floor_id: ground_floor
    - action: lock.lock
      target:
        entity_id: lock.front_door
`;

const SCENES = `- id: film_night
  name: Film night
  entities:
    light.living_room:
      state: "on"
      brightness: 40
    light.kitchen:
      state: "off"
`;

/** Keeps whatever has been saved since an earlier start. */
export function writeHouse(config: string): void {
  mkdirSync(join(config, 'custom_components'), { recursive: true, mode: 0o700 });
  const link = join(config, 'custom_components/house');
  rmSync(link, { force: true });
  symlinkSync(join(import.meta.dirname, 'house'), link);
  const files = { 'automations.yaml': AUTOMATIONS, 'scripts.yaml': SCRIPTS, 'scenes.yaml': SCENES };
  for (const [name, text] of Object.entries(files)) {
    if (!existsSync(join(config, name))) writeFileSync(join(config, name), text);
  }
}

/** Gives the meter two weeks of hourly readings, 12 kWh a day, and puts it on the energy dashboard. */
export function furnishHouse(url: string, adminToken: string): Promise<void> {
  return withSocket(url, adminToken, async (socket) => {
    const send = socket.sendMessagePromise.bind(socket);
    // Not set up yet, or left out by a configuration.yaml of a test's own.
    const prefs = await send<{ energy_sources: unknown[] }>({ type: 'energy/get_prefs' }).catch(({ code }) =>
      code === 'not_found' ? { energy_sources: [] } : undefined,
    );
    if (prefs?.energy_sources.length !== 0) return;

    const first = (Math.floor(Date.now() / HOUR_MS) - METERED_HOURS) * HOUR_MS;
    let sum = 0;
    const stats = Array.from({ length: METERED_HOURS }, (_, hour) => {
      const start = new Date(first + hour * HOUR_MS);
      sum += start.getHours() >= 17 && start.getHours() < 23 ? 1.25 : 0.25;
      return { start: start.toISOString(), state: sum, sum };
    });
    const metadata = { statistic_id: METER, source: 'recorder', name: null, has_sum: true, mean_type: 0 };
    await send({
      type: 'recorder/import_statistics',
      metadata: { ...metadata, unit_class: 'energy', unit_of_measurement: 'kWh' },
      stats,
    });
    await send({
      type: 'energy/save_prefs',
      energy_sources: [{ type: 'grid', stat_energy_from: METER, cost_adjustment_day: 0 }],
    });
  });
}
