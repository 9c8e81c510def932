// What a file change may contain, as the model and the person meet it.
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import type { HomeChange } from '../../bridge/src/contract/home-changes.ts';
import { homeForFile } from '../stack/fixture.ts';

const dialled: (string | undefined)[] = [];
const server = createServer((request, response) => {
  dialled.push(request.url);
  response.end();
}).listen(0, '127.0.0.1');
await once(server, 'listening');
afterAll(() => void server.close());
const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

const CONFIGURATION = `homeassistant:
  packages: !include_dir_named packages
frontend:
history:
house:
template: []
recorder:
  purge_keep_days: 30
shell_command:
  tidy: "true"
rest_command:
  boiler:
    url: ${origin}/boiler
    username: me
    password: &word marzipan-4711
`;
const { model, bridge, ha, act, callTool, setOptions } = await homeForFile({
  files: { 'configuration.yaml': CONFIGURATION, 'secrets.yaml': 'key: tapestry-0815\n' },
});

const PATH = 'packages/new.yaml';
const BELL = `rest_command:\n  bell:\n    url: ${origin}/bell/{{ room }}\n`;
const add = (text: string, path = PATH) => ({ kind: 'file', path, text });
const edit = (old: string, fresh: string) => ({
  kind: 'file',
  path: 'configuration.yaml',
  replace: [{ old, new: fresh }],
});
const ask = (...changes: object[]) => callTool('home_propose', { summary: 'Try', changes });
async function propose(...changes: object[]) {
  const output = await ask(...changes);
  expect(output).toMatch(/^\{/);
  return bridge.get<HomeChange>(`/v1/home/changes/${JSON.parse(output).proposal}`);
}
const approve = ({ id }: HomeChange) => bridge.post(`/v1/approvals/${id}`, { decision: 'approve' });

test('the model is told why, or is given the text for the person, and nobody is asked', async () => {
  const smuggled = [add('<<: { shell_command: !include ../more.yaml }\n'), add('a: "true"\n', 'more.yaml')];
  expect(await ask(...smuggled)).toMatch(/never .*shell_command.* runs a program/);
  expect(await ask(edit('shell_command:\n  tidy: "true"\n', ''))).toMatch(/never .*shell_command/);
  expect(await ask(add('group: !include ../secrets.yaml\n'))).toContain('it holds secrets');
  const byHand = 'mqtt:\n  sensor:\n    - state_topic: a/b\n';
  expect(await ask(add(byHand))).toContain(`put in ${PATH} (a new file).\n\`\`\`yaml\n${byHand}\`\`\``);
  expect(await ask(add(BELL))).toContain('Let Codex set up what dials out');
  expect((await bridge.get('/v1/approvals')).items).toEqual([]);
  expect(readFileSync(join(ha.config, 'configuration.yaml'), 'utf8')).toContain(CONFIGURATION);
});

test('a template image is no way round the option', async () => {
  const image = { name: 'Map', url: `${origin}/map.png` };
  const item = { kind: 'template', yaml: `image:\n  - name: Map\n    url: ${image.url}\n` };
  expect(await ask(item)).toContain('A template image dials out');
  const helper = { kind: 'helper', domain: 'template', config: { template_type: 'image', ...image } };
  expect(await ask(helper)).toContain('A template image dials out');
});

test('the card says that purged history does not come back', async () => {
  const { items } = await propose(edit('days: 30', 'days: 3'));
  expect(items[0]?.irreversible).toMatch(/older than 3 days.*Undo cannot/);
});

test('with the option the card shows the address, which is dialled only after approval', async () => {
  await setOptions({ access: 'change', dial_out: true });
  const change = await propose(add(BELL));
  expect(change.items[0]?.addresses).toEqual([`${origin}/bell/{{ room }} (a template: it is filled in each time)`]);
  expect(dialled).toEqual([]);
  await approve(change);
  await act('rest_command.bell', { room: 'hall' });
  expect(dialled).toEqual(['/bell/hall']);
});

test('even with the option, no secret gets a new address or comes into view', async () => {
  const other = `rest_command:\n  other:\n    url: ${origin}/other\n    payload: !secret key\n`;
  expect(await ask(add(other, 'packages/other.yaml'))).toContain('add, copy or move a !secret');
  expect(await ask(edit('/boiler', '/other'))).toContain('Nothing was proposed');
  expect(await ask(edit('rest_command:\n', 'rest_command:\n  a: { url: "{{ host }}" }\n'))).toContain('which host');
  expect(JSON.stringify(model.requests)).not.toMatch(/marzipan|tapestry/);
});

test('a proposal that waits is not applied once the option is off again', async () => {
  const change = await propose(add(BELL.replace('bell:', 'gong:'), 'packages/gong.yaml'));
  await setOptions({ access: 'change', dial_out: false });
  await expect(approve(change)).rejects.toThrow('config_dials_out');
  expect(existsSync(join(ha.config, 'packages/gong.yaml'))).toBe(false);
});
