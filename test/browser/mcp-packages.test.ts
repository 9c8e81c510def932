import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { call, say } from '../../dev/service/model.ts';
import { buildSamplePackages } from '../stack/mcp-packages.ts';
import { expectPresentable } from './axe.ts';
import { browserForFile, PHONE } from './fixture.ts';

const dir = mkdtempSync(join(tmpdir(), 'mcp-packages-'));
afterAll(() => rmSync(dir, { recursive: true }));
const args = ['--enable-mcp', '--enable-stdio-mcp', '--mcp-packages', buildSamplePackages(dir, ['1', '2'])];
const { open, model, bridge } = await browserForFile({ bridge: { args } });

const path = '/codex/extensions';
const current = async () => (await bridge.get('/v1/mcp/servers')).items[0];

test('a package is reviewed, approved and resumed, and Codex uses the tool that was picked', async () => {
  const panel = await open({ path });
  await panel.text('AppArmor’s second layer is not checked').waitFor();
  await panel.button('Review Sample').click();
  await panel.detour();
  await panel.text('sample 2, from PyPI').waitFor();
  await panel.text(/python3\.14 -I -S -B \/package/).waitFor();
  await panel.text('The network, your files').waitFor();
  await expectPresentable(panel);
  expect(await current()).toBeUndefined();

  await panel.button('Approve and list its tools').click();
  await panel.text('then choose Resume').waitFor();
  expect(await panel.button('Change access').count()).toBe(0);
  await panel.select('version').selectOption('Allow');
  await panel.text('Tools: 1 of 4').waitFor();
  await panel.button('Resume').click();
  await panel.text('Connected').waitFor();

  model.when('Which?', [call('mcp_sample__version', {}, 'mcp__tools')], [say('Done')]);
  await bridge.runTurn(await bridge.newChat({ model: 'gpt-5.5' }), 'Which?');
  expect(model.requestsFor('Which?').at(-1)?.outputs[0]).toContain('Version 2');
  await panel.button('Remove').click();
  await panel.confirm('Remove');
  await panel.button('Review Sample').waitFor();
});

test('on a phone, an update is checked, put to use and rolled back', async () => {
  const [{ revision }] = (await bridge.get('/v1/mcp/packages')).items;
  await bridge.post('/v1/mcp/package-servers', { name: 'Sample', revision });
  const panel = await open({ path, ...PHONE, colorScheme: 'dark' });
  await panel.select('drifts').selectOption('Allow');
  await panel.text('Tools: 1 of 4').waitFor();
  await panel.button('Check update to 2').click();
  await panel.text('Changed, so off until you pick it again').waitFor();
  await expectPresentable(panel);
  expect((await current()).origin).toBe('sample 1');

  await panel.button('Use version 2').click();
  await panel.button('Check going back to 1').click();
  await panel.button('Use version 1').click();
  await panel.button('Check update to 2').waitFor();
  expect((await current()).origin).toBe('sample 1');
});
