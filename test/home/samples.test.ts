import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { homeForFile } from '../stack/fixture.ts';

const SAMPLES = join(import.meta.dirname, '../../../shared/samples/automations');
/** Where each author keeps the file, and the name of an automation in it. */
const PLACES = [
  ['theglus__automations.yaml', 'automations.yaml', 'Climate AQI'],
  ['basnijholt__light.yaml', 'automations/light.yaml', 'Light: turn on living room'],
  ['renemarc__cct_lifx.yaml', 'automations/cct_lifx.yaml', 'CCT LIFX'],
  ['klaasnicolaas__bathroom.yaml', 'automations/house/lights/bathroom.yaml', 'Turn ON bathroom light'],
] as const;
const FORMS = [
  (text: string) => text,
  (text: string) => text.replaceAll('\n', '\r\n'),
  (text: string) => `\ufeff${text}`,
  (text: string) => text.replace(/\n+$/, ''),
];

// Nothing would stop the stack of a file whose tests are all skipped.
const home =
  existsSync(SAMPLES) &&
  (await homeForFile({
    configuration: 'automation split: !include_dir_merge_list automations',
    files: { 'automations/none.yaml': '[]\n' },
  }));

test.skipIf(!home).for(PLACES)(
  'an edit to %s moves no other byte, however the file was saved, and undo restores it',
  async ([sample, place, query]) => {
    const { bridge, ha, callTool } = home;
    const file = join(ha.config, place);
    mkdirSync(dirname(file), { recursive: true });
    const chat = await bridge.newChat({ model: 'gpt-5.5' });
    const use = async (name: string, args: object) => {
      const output = await callTool(name, args, chat);
      expect(output).toMatch(/^\{/);
      return JSON.parse(output);
    };
    for (const form of FORMS) {
      const original = form(readFileSync(join(SAMPLES, sample), 'utf8'));
      writeFileSync(file, original);
      const { id } = (await use('home_config', { kind: 'automation', query })).items[0];
      const changes = [{ kind: 'automation', ref: id, replace: [{ old: query, new: `${query} ☾` }] }];
      const { proposal } = await use('home_propose', { summary: 'A new name', changes });

      await bridge.post(`/v1/approvals/${proposal}`, { decision: 'approve' });
      expect(readFileSync(file, 'utf8')).toBe(original.replace(query, `${query} ☾`));
      await bridge.post(`/v1/home/changes/${proposal}/undo`, {});
      expect(readFileSync(file, 'utf8')).toBe(original);
    }
    writeFileSync(file, '[]\n');
  },
);
