// Real Home Assistant with its hassio integration, the real Bridge, and a stand-in Supervisor between them.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { hold, say } from '../../dev/service/model.ts';
import { BridgeClient } from '../../dev/stack/bridge-client.ts';
import { startHomeAssistant } from '../../dev/stack/home-assistant.ts';
import { until } from '../../dev/stack/wait.ts';
import { bridgeForFile } from '../stack/fixture.ts';
import { startSupervisor } from '../stack/supervisor.ts';
import { hotBackup, restoreBackup, SLUG } from '../stack/supervisor-backup.ts';
import { chromiumForFile } from './fixture.ts';

const ENTRIES = '/api/config/config_entries';

const supervisor = await startSupervisor();
supervisor.available = false;
const { model, bridge } = await bridgeForFile(supervisor.forBridge);
const ha = await startHomeAssistant({ dir: join(bridge.dir, 'home-assistant'), env: supervisor.coreEnv });
afterAll(() => Promise.all([ha.stop(), supervisor.stop()]));
supervisor.core = ha;
const open = await chromiumForFile(ha);

const core = Object.assign(new BridgeClient(), { url: ha.url, token: ha.adminToken });
const proxied = Object.assign(new BridgeClient(), { url: `${ha.url}/api/codex_bridge`, token: ha.adminToken });
const headers = { authorization: `Bearer ${ha.adminToken}` };
const reachable = () => until('the proxy', async () => (await fetch(`${proxied.url}/v1/health`, { headers })).ok);
const entries = () => core.get(`${ENTRIES}/entry?domain=codex_bridge`);

test('an App that announced itself earlier is offered when the integration is added', async () => {
  supervisor.core = undefined;
  await until('a refused announcement', () => supervisor.refused);
  supervisor.available = true;
  await until('the announcement', () => supervisor.messages.has(SLUG));
  supervisor.core = ha;
  const form = await core.post(`${ENTRIES}/flow`, { handler: 'codex_bridge' });
  expect(form).toMatchObject({ step_id: 'hassio_confirm', description_placeholders: { slug: SLUG } });
  await core.post(`${ENTRIES}/flow/${form.flow_id}`, {});
  const { result } = await core.post(`${ENTRIES}/flow/${form.flow_id}`, { access: 'off' });
  await reachable();
  await core.delete(`${ENTRIES}/entry/${result.entry_id}`);
});

test('an App that starts later is discovered, and one confirmation pairs it', async () => {
  await supervisor.announce('local_codex_host_access', supervisor.messages.get(SLUG));
  await bridge.restart();
  const { page } = await open({ path: '/config/integrations/dashboard' });
  const flows = () =>
    page.evaluate(async () => {
      const all = await document
        .querySelector('home-assistant')
        ?.hass?.callWS({ type: 'config_entries/flow/progress' });
      return all?.filter(({ handler }) => handler === 'codex_bridge') ?? [];
    });
  await expect.poll(flows).toMatchObject([{ context: { unique_id: supervisor.messages.get(SLUG).uuid } }]);
  const form = await core.post(`${ENTRIES}/flow/${(await flows())[0].flow_id}`, {});
  await core.post(`${ENTRIES}/flow/${form.flow_id}`, { access: 'off' });
  await reachable();
  expect(await entries()).toMatchObject([{ source: 'hassio' }]);
});

test('the pairing follows a new address and token, and survives a restart of Home Assistant', async () => {
  await bridge.kill('SIGTERM');
  rmSync(bridge.tokenFile);
  bridge.url = '';
  await bridge.restart();
  await reachable();
  await ha.restart();
  await reachable();
  expect(await entries()).toHaveLength(1);
});

test('after a backup of a running turn is restored, one card asks for a review', async () => {
  await bridge.waitForAccount('signed_in');
  model.when('Tell a story', [say(['Once upon a time', hold()])]);
  const chat = await proxied.newChat();
  await proxied.send(chat, 'Tell a story');
  const panel = await open({ path: `/codex/chat/${chat.id}` });
  await panel.text('Once upon a time').waitFor();
  await restoreBackup(bridge, await hotBackup(bridge));

  const card = panel.root.getByRole('form', { name: 'Codex was restored from a backup' });
  await card.waitFor();
  await panel.text('A restart cut this turn short').waitFor();
  await panel.text('Once upon a time').waitFor();
  await panel.button('Got it').click();
  await card.waitFor({ state: 'detached' });
  expect((await proxied.get('/v1/restore')).restored_at).toBeNull();
});
