import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { setHomeOptions } from '../../dev/stack/home-assistant-api.ts';
import { until } from '../../dev/stack/wait.ts';
import { addServer, pickTools } from '../stack/mcp.ts';
import { startNetwork } from '../stack/network.ts';
import { startEverything } from '../stack/network-mcp.ts';
import { scheduleCalls } from '../stack/schedules.ts';
import { expectPresentable } from './axe.ts';
import { browserForFile, PHONE } from './fixture.ts';
import type { Panel } from './panel.ts';

const network = await startNetwork();
afterAll(network.stop);
const { host, stop } = await startEverything(network);
afterAll(stop);
const { open, bridge, ha } = await browserForFile({ bridge: { network, args: ['--enable-mcp'] } });

async function photograph({ page }: Panel, name: string): Promise<void> {
  if (process.env.SCREENSHOTS) await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`) });
}

async function addAgent(name: string): Promise<void> {
  const headers = { authorization: `Bearer ${ha.adminToken}` };
  const call = async (path: string, body?: object) => {
    const init = body && { method: 'POST', body: JSON.stringify(body) };
    return (await fetch(`${ha.url}/api/config/config_entries/${path}`, { headers, ...init })).json();
  };
  const [{ entry_id }] = await call('entry?domain=codex_bridge');
  const { flow_id } = await call('subentries/flow', { handler: [entry_id, 'conversation'] });
  await call(`subentries/flow/${flow_id}`, { name });
}

test('the log takes in new entries, keeps the place, and asks nothing for other events', async () => {
  const change = (count: number) => bridge.patch('/v1/settings', { workspace_quota_mib: 1000 + count });
  for (let count = 0; count < 110; count++) await change(count);
  const panel = await open({ ...PHONE, path: '/codex/security/log' });
  const row = (count: number) => panel.root.locator('cb-audit-log li', { hasText: `quota MiB: ${1000 + count}` });
  await row(109).waitFor();
  await photograph(panel, 'log-360');
  await panel.button('Show older entries').click();
  await row(3).scrollIntoViewIfNeeded();
  const place = (await row(3).boundingBox())?.y;

  const asked: string[] = [];
  panel.page.on('request', (request) => request.url().includes('/v1/audit') && asked.push(request.url()));
  await bridge.post('/v1/projects', { name: 'Unaudited' });
  await change(200);
  await row(200).waitFor({ state: 'attached' });
  expect(Math.abs((await row(3).boundingBox())?.y - place)).toBeLessThan(1.5);
  expect(asked).toEqual([expect.stringContaining('after=')]);
});

test('Permissions lists each standing consent, and ends it', async () => {
  await setHomeOptions(ha.url, ha.adminToken, { access: 'read' });
  await until('the new link', async () => (await bridge.get('/v1/home')).access === 'read');
  const project = await bridge.post('/v1/projects', { name: 'Shed' });
  await bridge.patch(`/v1/projects/${project.id}`, { open_to_automations: true });
  const schedules = scheduleCalls(bridge);
  const schedule = await schedules.create({ grants: ['patch:workspace'] });
  const front = await host('https://tools.example.com/mcp');
  const server = await addServer(bridge, { name: 'Tools', url: front.url, reach: 'public' });
  await pickTools(bridge, server, { echo: 'allow' });
  await bridge.patch('/v1/settings', { phones: ['old-phone'] });

  const desk = await open({ path: '/codex/security/allowed' });
  const phone = await open({ ...PHONE, path: '/codex/security/allowed' });
  for (const [width, panel] of Object.entries({ 1440: desk, 360: phone })) {
    await panel.text('Change files in the workspace').waitFor();
    await panel.button('Ask first: Tools: echo').scrollIntoViewIfNeeded();
    await expectPresentable(panel);
    await photograph(panel, `permissions-${width}`);
  }
  expect(await desk.link('Manage: Your home').getAttribute('href')).toMatch(/integration\/codex_bridge$/);
  expect(await desk.link('Manage: demo@example.com').getAttribute('href')).toBe('/codex/account');

  for (const name of [
    'Close: Shed',
    'Pause: Rounds',
    'Pause: Tools',
    'Ask first: Tools: echo',
    'Remove: A phone that cannot be found now',
  ]) {
    await desk.button(name).click();
    await desk.button(name).waitFor({ state: 'detached' });
  }
  expect((await bridge.get(`/v1/projects/${project.id}`)).open_to_automations).toBe(false);
  expect((await schedules.fresh(schedule)).paused).toBe('person');
  const [{ paused, tools }] = (await bridge.get('/v1/mcp/servers')).items;
  expect([paused, tools.find(({ name }) => name === 'echo').use]).toEqual([true, 'ask']);
  expect((await bridge.get('/v1/settings')).phones).toEqual([]);

  await addAgent('Butler');
  await desk.link('Manage: Butler').waitFor();
  expect((await bridge.get('/v1/audit?action=access.assist_add')).items).toHaveLength(1);
});
