// False alarms of review on configurations that other people wrote. docs/code/review.md has the method and the figures.
import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import type { HomeChange } from '../../bridge/src/contract/home-changes.ts';
import { homeForFile } from '../stack/fixture.ts';
import { furnish, load, read, SAMPLES, type Stack, sampleHome, within } from './sample-home.ts';

const home = existsSync(SAMPLES) && (await homeForFile(sampleHome(['template: []'])));

/** The rehearsal would refuse these: two are real faults, one only in January, and the copy lacks the last's attribute. */
const mended = (templates: string) =>
  templates
    .replaceAll('is_state_attr("sensor.home_nearest_device"', 'is_state("sensor.home_nearest_device"')
    .replace('start_of_month.replace(month=now().month-1)', '(start_of_month - timedelta(days=1)).replace(day=1)')
    .replace('100 * state_attr("switch.adaptive_lighting', 'state_attr("switch.adaptive_lighting');

function items(): { kind: string; config: Record<string, unknown>; from: string }[] {
  const of = (kind: string, from: string, configs: unknown) =>
    [configs].flat().map((config) => ({ kind, from, config: config as Record<string, unknown> }));
  const rehearsed = read('rehearsal/automations.jsonl')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  return [
    ...within('{automations/*,whole-home/automations/*,whole-home/automations}.yaml').flatMap((path) =>
      of('automation', path, load(path)),
    ),
    ...of('script', 'scripts', Object.values(load('whole-home/scripts.yaml'))),
    ...of('scene', 'scenes', load('whole-home/scenes.yaml')),
    ...of(
      'template',
      'templates',
      parse(mended(read('whole-home/includes/templates.yaml')), { uniqueKeys: false, merge: true }),
    ),
    ...rehearsed.flatMap(({ id, works, automation }) =>
      of('automation', `${works ? 'works' : 'fails'} ${id}`, automation),
    ),
  ];
}

test.skipIf(!home)('review raises no false alarm on the samples', { timeout: 300_000 }, async () => {
  const stack = home as Stack;
  // Home Assistant itself refuses these, since their blueprints and integrations are not here.
  const all = items().filter(
    ({ config }) => !/"(?:platform|trigger)":"(?:mqtt|webostv)|use_blueprint/.test(JSON.stringify(config)),
  );
  await furnish(stack, JSON.stringify(all));
  const [device] = await stack.ws({ type: 'config/device_registry/list' });
  const said: string[] = [];
  let waiting = all.map(({ kind, config, from }, index) => {
    const named = kind === 'template' ? config : { ...config, alias: `Sample ${index}` };
    const yaml = stringify(named, { version: '1.1', aliasDuplicateObjects: false }).replace(
      /(?<=device_id: )[\da-f]{32}/g,
      device.id,
    );
    return { from, title: `“Sample ${index}”`, change: { kind, yaml } };
  });
  while (waiting.length > 0) {
    const batch = waiting.slice(0, 40);
    const output = await stack.callTool('home_propose', {
      summary: 'Samples',
      changes: batch.map(({ change }) => change),
    });
    let done = batch;
    if (output.includes('waiting for approval')) {
      const { id, items } = await stack.bridge.get<HomeChange>(`/v1/home/changes/${JSON.parse(output).proposal}`);
      said.push(...items.flatMap(({ warnings }, at) => warnings.map((text) => `${batch[at]?.from}: warned: ${text}`)));
      await stack.bridge.post(`/v1/approvals/${id}`, { decision: 'deny' });
    } else {
      expect(output).toContain('it can never work');
      const lines = output.replaceAll('\\"', '"').split(/\n|\\n/);
      done = batch.filter(({ title }) => output.includes(title));
      if (done.length === 0) done = batch.filter(({ change }) => change.kind === 'template');
      for (const line of lines.filter((each) => each.startsWith('- '))) {
        said.push(
          `${batch.find(({ title }) => line.includes(title))?.from}: refused: ${line.replace(/^.*?”[^:]*: /, '')}`,
        );
      }
    }
    expect(done, output).not.toEqual([]);
    waiting = waiting.filter((each) => !done.includes(each));
  }
  // The authors' own integrations are not installed, and the rehearsal's models often wrote the same.
  const alarms = said.filter((text) => !/There is no (?:action|entity)|does the same already/.test(text));
  const [failing, others] = [true, false].map((fails) => alarms.filter((text) => text.startsWith('fails ') === fails));
  expect(all).toHaveLength(322);
  expect(new Set(failing?.map((text) => text.split(': ')[0])).size).toBe(9);
  expect(others?.map((text) => text.replace(/^.*?: /, '').split('. ')[0]).sort()).toEqual([
    // Real faults.
    ...Array(2).fill('refused: light.turn_off does not work on input_boolean.bedroom_lights_automatically_turned_on'),
    ...Array(2).fill('refused: light.turn_on takes no "color_temp"'),
    // The copies are no light groups.
    ...Array(2).fill('warned: light.bedroom_lights has no attribute "entity_id" at present'),
    ...Array(2).fill('warned: light.stairs_lights has no attribute "entity_id" at present'),
    // A real fault.
    'warned: script.turn_on is not meant to work on light.living_room_lights',
    // The copy is no switch of Adaptive Lighting.
    ...['brightness_pct', 'color_temp_kelvin', 'color_temp_mired', 'sun_position'].map(
      (name) => `warned: switch.adaptive_lighting_living_room has no attribute "${name}" at present`,
    ),
  ]);
});
