// What each change to the home holds: a part of every kind, and how to tell from outside whether that part is there.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { HassEntity } from 'home-assistant-js-websocket';
import type { HomeAssistant } from '../../dev/stack/home-assistant.ts';
import { withSocket } from '../../dev/stack/home-assistant-api.ts';
import { eventually } from './patience.ts';

export const GADGET = 'Shed';

/** Its trigger leaves no record, so no twin has to start after each fault. */
const BODY = 'triggers:\n  - trigger: homeassistant\n    event: start\nactions:\n  - delay: 1\n';
const automation = (id: string, body: string) => ({ kind: 'automation', yaml: `id: ${id}\nalias: ${id}\n${body}` });
const urlOf = (mark: string) => mark.replaceAll('_', '-');
const packageOf = (mark: string) => `packages/${mark}.yaml`;
const blueprintOf = (mark: string) => `blueprints/automation/faults/${mark}.yaml`;

export const count = <T>(items: T[], wanted: T) => items.filter((item) => item === wanted).length;
export const linesOf = (file: string) => (existsSync(file) ? readFileSync(file, 'utf8').split('\n') : []);

/** The home as Home Assistant tells it now. */
export const lookAt = ({ url, adminToken, config }: HomeAssistant) =>
  withSocket(url, adminToken, async (socket) => {
    const ask = <T>(type: string, more = {}) => socket.sendMessagePromise<T>({ type, ...more });
    const names = async (registry: string, more = {}) =>
      (await ask<{ name: string }[]>(`config/${registry}_registry/list`, more)).map(({ name }) => name);
    const states = (await ask<HassEntity[]>('get_states')).filter(({ state }) => state !== 'unavailable');
    const energy = await ask<{ device_consumption: { stat_consumption: string }[] }>('energy/get_prefs').catch(
      ({ code }) => (code === 'not_found' ? { device_consumption: [] } : Promise.reject(code)),
    );
    return {
      has: (path: string) => Number(existsSync(join(config, path))),
      saved: linesOf(join(config, 'automations.yaml')).map((line) => line.trim()),
      loaded: states.map(({ attributes }) => attributes.friendly_name),
      places: await Promise.all([
        ...['area', 'floor', 'label'].map((each) => names(each)),
        names('category', { scope: 'script' }),
      ]),
      dashboards: (await ask<{ url_path: string }[]>('lovelace/dashboards/list')).map(({ url_path }) => url_path),
      meters: energy.device_consumption.map(({ stat_consumption }) => stat_consumption),
    };
  });
type Seen = Awaited<ReturnType<typeof lookAt>>;

interface Part {
  changes(mark: string): object[];
  /** How often each of its traces is found. All are 1 while the change is applied, and 0 otherwise. */
  traces(mark: string, seen: Seen): number[];
}

const tracesOfAutomation = (alias: string, { saved, loaded }: Seen) => [
  count(saved, `alias: ${alias}`),
  count(loaded, alias),
];

const PARTS: Record<string, Part> = {
  automation: {
    changes: (mark) => [automation(`${mark}_a`, BODY)],
    traces: (mark, seen) => tracesOfAutomation(`${mark}_a`, seen),
  },
  blueprint: {
    changes: (mark) => [
      { kind: 'file', path: blueprintOf(mark), text: `blueprint:\n  name: ${mark}\n  domain: automation\n${BODY}` },
      automation(`${mark}_b`, `use_blueprint:\n  path: faults/${mark}.yaml\n`),
    ],
    traces: (mark, seen) => [seen.has(blueprintOf(mark)), ...tracesOfAutomation(`${mark}_b`, seen)],
  },
  file: {
    changes: (mark) => [
      { kind: 'file', path: packageOf(mark), text: `input_boolean:\n  ${mark}:\n    name: ${mark}\n` },
    ],
    traces: (mark, seen) => [seen.has(packageOf(mark)), count(seen.loaded, mark)],
  },
  dashboard: {
    changes: (mark) => [{ kind: 'dashboard', dashboard: urlOf(mark), path: '', config: { views: [{ title: mark }] } }],
    traces: (mark, seen) => [count(seen.dashboards, urlOf(mark))],
  },
  registries: {
    changes: (mark) => [
      { kind: 'area', name: mark, floor: mark, labels: [mark] },
      { kind: 'category', scope: 'script', name: mark },
    ],
    traces: (mark, seen) => seen.places.map((names) => count(names, mark)),
  },
};

/** Gives each change its parts. One integration is switched off and on by turns, and is held to the last that applied. */
export class HomeChanges {
  readonly #entryId: string;
  /** The changes that edit what all share, the energy settings and the integration, each with how it leaves that. */
  readonly #enables = new Map<string, boolean>();
  /** As the Bridge's answers have it. */
  isGadgetOn = true;

  constructor(entryId: string) {
    this.#entryId = entryId;
  }

  /** A second proposal of one turn leaves out what is shared, or the first would rightly make it stale. */
  changesOf(mark: string, isFirst: boolean): object[] {
    const own = Object.values(PARTS).flatMap((part) => part.changes(mark));
    if (isFirst) this.#enables.set(mark, !this.isGadgetOn);
    const shared = [
      { kind: 'energy', edits: [{ type: 'device', config: { stat_consumption: `utility:${mark}` } }] },
      { kind: 'integration', entry_id: this.#entryId, do: this.isGadgetOn ? 'disable' : 'enable' },
    ];
    return [...own, ...(isFirst ? shared : []), { kind: 'call', action: 'script.mark', data: { mark } }];
  }

  /** For a change that stays applied. */
  stays(mark: string): void {
    this.isGadgetOn = this.#enables.get(mark) ?? this.isGadgetOn;
  }

  tracesOf(mark: string, seen: Seen): Record<string, number[]> {
    return {
      ...Object.fromEntries(Object.entries(PARTS).map(([name, part]) => [name, part.traces(mark, seen)])),
      ...(this.#enables.has(mark) && { energy: [count(seen.meters, `utility:${mark}`)] }),
    };
  }

  async checkGadget(ha: HomeAssistant): Promise<void> {
    const isRight = ({ loaded }: Seen) => loaded.includes(`${GADGET} smoke`) === this.isGadgetOn;
    const what = `the integration to be ${this.isGadgetOn ? 'on' : 'off'}, as the changes have left it`;
    await eventually('lost', what, () => lookAt(ha).then(isRight, () => false)).catch(async (error) => {
      error.message += `. Home Assistant has ${JSON.stringify(await this.#recordsOfGadget(ha))}`;
      throw error;
    });
  }

  #recordsOfGadget({ url, adminToken }: HomeAssistant) {
    const asked = [
      { type: 'config_entries/get_single', entry_id: this.#entryId },
      { type: 'config/entity_registry/get', entity_id: `binary_sensor.${GADGET.toLowerCase()}_smoke` },
    ];
    return withSocket(url, adminToken, (socket) => Promise.all(asked.map((each) => socket.sendMessagePromise(each))));
  }
}
