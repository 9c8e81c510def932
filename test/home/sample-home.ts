// A home in which other people's configuration finds what it names.
import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { HassEntity } from 'home-assistant-js-websocket';
import { parse } from 'yaml';
import type { homeForFile } from '../stack/fixture.ts';

export type Stack = Awaited<ReturnType<typeof homeForFile>>;

export const SAMPLES = join(import.meta.dirname, '../../../shared/samples');
const OWN = ['input_boolean', 'input_datetime', 'input_select', 'input_number', 'timer', 'group'];
const MEASURE =
  /temperature|humidity|power|energy|illuminance|lux|battery|level|percent|pm2|co2|aqi|moisture|_use|distance/;

export const read = (path: string) => readFileSync(join(SAMPLES, path), 'utf8');
// biome-ignore lint/suspicious/noExplicitAny: other people's configuration
export const load = (path: string): any =>
  parse(read(path).replaceAll('!secret ', ''), { logLevel: 'silent', uniqueKeys: false, merge: true });
export const within = (pattern: string) => globSync(pattern, { cwd: SAMPLES }).sort();

/** Home Assistant's demo, and the helpers of the whole home. */
export const sampleHome = (configuration: string[], files: Record<string, string> = {}) => ({
  configuration: [
    'demo:',
    'person:',
    'zone: [{name: Work, latitude: 1, longitude: 1}]',
    'sun:',
    ...OWN.map((domain) => `${domain}: !include ${domain}.yaml`),
    ...configuration,
  ].join('\n'),
  files: {
    'automations.yaml': '[]\n',
    ...Object.fromEntries(OWN.map((domain) => [`${domain}.yaml`, read(`whole-home/includes/${domain}s.yaml`)])),
    ...files,
  },
});

/** Each entity that the samples name becomes a copy of the most capable one of its domain in Home Assistant's demo. */
export async function furnish({ ha, ws }: Stack, text: string): Promise<void> {
  const states = await ws<HassEntity[]>({ type: 'get_states' });
  const actions = await ws({ type: 'get_services' });
  const ability = ({ attributes }: HassEntity) =>
    (attributes.supported_features ?? 0).toString(2).replaceAll('0', '').length * 100 + Object.keys(attributes).length;
  const models = Map.groupBy(
    states.toSorted((one, other) => ability(other) - ability(one)),
    ({ entity_id }) => entity_id.split('.')[0],
  );
  const present = new Set(states.map(({ entity_id }) => entity_id));
  for (const [id, domain = '', name = ''] of text.matchAll(/\b(?!states\.)([a-z_]+)\.([a-z\d_]+)/g)) {
    let model: Pick<HassEntity, 'state' | 'attributes'> | undefined = models.get(domain)?.[0];
    if (domain === 'sensor')
      model = MEASURE.test(name)
        ? { state: '20', attributes: { state_class: 'measurement' } }
        : { state: 'unknown', attributes: {} };
    if (domain === 'person') model = { state: 'home', attributes: {} };
    if (!model || present.has(id) || actions[domain]?.[name] || [...OWN, 'zone'].includes(domain)) continue;
    present.add(id);
    const headers = { authorization: `Bearer ${ha.adminToken}` };
    await fetch(`${ha.url}/api/states/${id}`, {
      method: 'POST',
      headers,
      body: JSON.stringify({ state: model.state, attributes: model.attributes }),
    });
  }
}
