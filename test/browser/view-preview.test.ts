import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import type { Locator } from 'playwright-core';
import { expect, onTestFinished, test } from 'vitest';
import type { Hass } from '../../panel/src/data/hass.ts';
import { furnish, load, read, SAMPLES } from '../home/sample-home.ts';
import { homeForFile } from '../stack/fixture.ts';
import { expectPresentable } from './axe.ts';
import { chromiumForFile, PHONE } from './fixture.ts';
import { baited, everyday } from './view-preview-views.ts';

const stack = await homeForFile({
  configuration: 'lovelace:\n  dashboards:\n    shed-yaml: { mode: yaml, title: Shed, filename: shed.yaml }',
  files: {
    'shed.yaml': 'views:\n  - !include shed/bench.yaml\n',
    'shed/bench.yaml': 'title: Bench\ncards:\n  - type: clock\n',
  },
});
const { bridge, ha, ws, callTool, setState, stateOf } = stack;
const open = await chromiumForFile(ha);
const SAMPLE = 'whole-home/lovelace-ui.yaml';
const PORCH = { type: 'tile', entity: 'light.porch', name: 'Outside' };

/** Makes a dashboard, and has Codex propose these additions to it, by path. */
async function propose(title: string, views: unknown[], edits: Record<string, object>, ...others: object[]) {
  const dashboard = `the-${title.toLowerCase()}`;
  await ws({ type: 'lovelace/dashboards/create', url_path: dashboard, title });
  await ws({ type: 'lovelace/config/save', url_path: dashboard, config: { views } });
  const changes = Object.entries(edits).map(([path, config]) => ({ kind: 'dashboard', dashboard, path, config }));
  await proposeChanges(...others, ...changes);
}

async function proposeChanges(...changes: object[]) {
  expect(await callTool('home_propose', { summary: 'Add a tile', changes })).toContain('waiting for approval');
  onTestFinished(async () => {
    for (const { id } of (await bridge.get('/v1/approvals')).items) {
      await bridge.post(`/v1/approvals/${id}`, { decision: 'deny' });
    }
  });
}

/** Opens the inbox, with no dashboard visited before, and records all that the browser sends from there on. */
async function openPreview(visit: Parameters<typeof open>[0] = {}) {
  const panel = await open({ ...visit, path: '/manifest.json' });
  const { page } = panel;
  const sent: string[] = [];
  const refused: string[] = [];
  page.context().on('request', (request) => sent.push(request.url()));
  page.on('websocket', (socket) => socket.on('framesent', ({ payload }) => sent.push(String(payload))));
  page.on('console', (message) => message.text().includes('Content Security Policy') && refused.push(message.text()));
  await page.goto(new URL('/codex/inbox', page.url()).href);
  const preview = panel.root.getByRole('region', { name: 'How it will look' });
  const drawn = preview.frameLocator('iframe');
  const choose = (name: string) => preview.getByRole('button', { name, exact: true }).click();
  return { panel, page, preview, drawn, choose, sent, refused };
}

/** In the preview's own pixels. */
const leftOf = (part: Locator) => part.evaluate((element) => element.getBoundingClientRect().left);
const columnsOf = async (parts: Locator) => new Set(await Promise.all((await parts.all()).map(leftOf))).size;

test('a proposal shows each view with real cards and states, as on a phone and a desktop, and nothing in it works', async () => {
  const edits = ['0/sections/2', '1', '2/cards/0', '3'].map((path) => [`views/${path}/cards`, PORCH]);
  await propose('Home', everyday, Object.fromEntries(edits));
  const { panel, page, preview, drawn, choose, sent, refused } = await openPreview({
    viewport: { width: 1440, height: 1100 },
  });
  await choose('Ground floor');
  const coffee = drawn.locator('hui-tile-card', { hasText: 'Coffee machine' });
  await coffee.getByText('Off', { exact: true }).waitFor();
  await drawn.locator('hui-badge').getByText('20.5 °C').waitFor();
  await expect.poll(() => columnsOf(drawn.locator('hui-section'))).toBe(3);
  await setState('switch.coffee_machine', 'on');
  await coffee.getByText('On', { exact: true }).waitFor();
  await expectPresentable(panel);

  // Presses land where the switch, the slider and the lock are drawn.
  for (const part of [coffee, drawn.locator('ha-control-slider'), drawn.locator('hui-badge').last()]) {
    const { x, y, height } = (await part.boundingBox()) ?? expect.unreachable();
    await page.mouse.click(x + 15, y + height / 2);
    await page.mouse.dblclick(x + 15, y + height / 2);
  }
  await preview.getByRole('button', { name: 'Doors' }).focus();
  await page.keyboard.press('Tab');
  expect(await preview.locator('iframe').evaluate((frame) => frame.matches(':focus-within'))).toBe(false);
  const afterScript = await coffee.evaluate(async (card) => {
    const { hass } = card.ownerDocument.querySelector('hui-view') as never as { hass: Hass };
    const call = {
      type: 'call_service',
      domain: 'switch',
      service: 'toggle',
      target: { entity_id: 'switch.coffee_machine' },
    };
    const outcome = await hass.connection.sendMessagePromise(call).catch(({ code }) => code);
    card.shadowRoot?.querySelector<HTMLElement>('ha-tile-icon')?.focus();
    return { outcome, focused: card.matches(':focus-within'), token: hass.auth.data.access_token };
  });
  expect(afterScript).toEqual({ outcome: 'not_allowed', focused: false, token: undefined });
  await preview.getByRole('img').click();
  for (const key of ['Enter', 'Space', 'ArrowRight']) await page.keyboard.press(key);

  await choose('Phone');
  await coffee.waitFor();
  await expect.poll(() => columnsOf(drawn.locator('hui-section'))).toBe(1);
  expect((await stateOf('switch.coffee_machine'))?.state).toBe('on');
  expect(await page.locator('ha-more-info-dialog').count()).toBe(0);

  await page.emulateMedia({ colorScheme: 'dark' });
  const ground = () => drawn.locator('html').evaluate((root) => getComputedStyle(root).backgroundColor);
  await expect.poll(ground).toBe('rgb(17, 17, 17)');

  // The new tile is the last of a long view, and yet in sight.
  const screen = preview.getByRole('img', {
    name: /on a phone\. New or changed: Outside \(tile\)\. As before: .*Kitchen/,
  });
  const isInSight = async (part: Locator) => {
    const [inner, outer] = [await part.boundingBox(), await screen.boundingBox()];
    return Boolean(inner && outer && inner.y >= outer.y && inner.y + inner.height <= outer.y + outer.height);
  };
  await expect.poll(() => isInSight(preview.locator('.outline'))).toBe(true);
  expect(await isInSight(drawn.locator('hui-tile-card', { hasText: 'Outside' }))).toBe(true);
  expect(await isInSight(coffee)).toBe(false);
  await choose('Show the whole view');
  await expect.poll(() => isInSight(coffee)).toBe(true);
  await choose('Show less');

  await choose('Lights');
  await drawn.getByText('Only on a phone').waitFor();
  await drawn.locator('strong', { hasText: 'lit' }).waitFor();
  await expect.poll(() => drawn.locator('hui-masonry-view .column').count()).toBe(1);
  expect(await drawn.getByText('The garage is lit').count()).toBe(0);
  await choose('Desktop');
  await expect.poll(() => drawn.locator('hui-masonry-view .column').count()).toBe(3);
  expect(await drawn.getByText('Only on a phone').count()).toBe(0);
  await preview.getByLabel('Also show what a condition hides now').click();
  await drawn.getByText('The garage is lit').waitFor();
  await drawn.locator('state-history-chart-line canvas').waitFor();
  await drawn.locator('statistics-chart canvas').waitFor();

  await choose('Wall');
  await drawn.locator('hui-panel-view hui-light-card').getByText('Living room lamp').waitFor();
  await choose('Doors');
  await drawn.locator('hui-sidebar-view #sidebar').getByText('At the side').waitFor();
  await choose('Phone');
  await drawn.locator('hui-sidebar-view #main').getByText('At the side').waitFor();

  // The drawing is of the whole proposal, so it goes when a part is left out.
  await panel.text('Leave something out').click();
  await panel.root.getByRole('checkbox', { name: /Doors/ }).click();
  await preview.waitFor({ state: 'detached' });
  expect(refused).toEqual([]);
  expect(sent.filter((each) => each.includes('call_service'))).toEqual([]);
});

test('a dashboard in YAML is drawn with what it includes', async () => {
  const replace = [{ old: 'cards:\n', new: `cards:\n  - ${JSON.stringify(PORCH)}\n` }];
  await proposeChanges({ kind: 'file', path: 'shed/bench.yaml', replace });
  const { panel, drawn, refused } = await openPreview(PHONE);
  await drawn.locator('hui-tile-card', { hasText: 'Outside' }).waitFor();
  await drawn.locator('hui-clock-card').waitFor();
  await expectPresentable(panel);
  expect(refused).toEqual([]);
});

test('nothing that a view names is fetched or run', async () => {
  let connections = 0;
  const server = createServer((_, response) => response.end()).on('connection', () => connections++);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const elsewhere = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  await ws({ type: 'lovelace/resources/create', res_type: 'module', url: `${elsewhere}/bait-cards.js` });
  // Codex may not add all of these, but it may change a view that has them.
  const present = baited(elsewhere).map((view) => ({ ...view, title: 'Old' }));
  await propose('Traps', present, { '': { views: baited(elsewhere) } });
  const { panel, preview, drawn, choose, sent, refused } = await openPreview({
    ...PHONE,
    colorScheme: 'dark',
    elsewhere,
  });
  const placeholder = (text: string) => drawn.locator('cb-placeholder', { hasText: text }).first().waitFor();
  const forbidden = drawn.locator('img, video, iframe, hui-image, ha-map, ha-camera-stream, hui-error-card');

  for (const [view, device] of [
    ['Sections', 'Desktop'],
    ['Masonry', 'Phone'],
  ] as const) {
    await choose(view);
    await choose(device);
    await drawn.locator(`hui-${view.toLowerCase()}-view`).getByText('Waits').waitFor();
    for (const name of ['iframe', 'plan', 'header', 'weblink', 'custom'])
      await placeholder(`${elsewhere}/bait-${name}`);
    for (const name of ['card', 'row', 'badge', 'feature']) await placeholder(`custom:bait-${name}`);
    await drawn.getByText('Sum: {{ "bait" ~ 6 * 7 }}').waitFor();
    await drawn.getByText(`Picture, not previewed: ${elsewhere}/bait-inline`).waitFor();
    await drawn.getByText('Depends on a template').waitFor();
    await drawn.locator('hui-area-card').getByText('Porch').waitFor();
    expect(await forbidden.count()).toBe(0);
  }
  await preview.getByText('What the preview leaves out').click();
  await preview.getByText(/Not applied in the preview: background \(http.*bait-background\), theme/).waitFor();
  await preview.getByText('Templates are shown as written').waitFor();
  await expectPresentable(panel);
  await choose('Layout');
  await placeholder('custom:bait-layout');
  await choose('Generated');
  await placeholder('custom:bait-strategy');

  expect(sent.some((each) => each.includes('subscribe_condition'))).toBe(true);
  expect(sent.filter((each) => /bait|camera[_/]|render_template|media_source|map_tiles/.test(each))).toEqual([]);
  // So far the page's policy had nothing to refuse. It is there for what the lists might miss.
  expect(refused).toEqual([]);
  await drawn.locator('body').evaluate(async (_, src) => {
    await Promise.allSettled([Object.assign(new Image(), { src }).decode(), fetch(src)]);
  }, `${elsewhere}/missed`);
  await expect.poll(() => refused.length).toBeGreaterThan(1);
  expect(connections).toBe(0);
});

test('a secret stays masked, a new helper is drawn, and without Home Assistant’s cards the diff remains', async () => {
  const cards = [{ type: 'iframe', url: '/local/page.html?token=hunter2hunter2hunter2' }];
  const holiday = { type: 'tile', entity: 'input_boolean.holiday' };
  const helper = { kind: 'helper', domain: 'input_boolean', config: { name: 'Holiday' } };
  await propose('Plain', [{ title: 'Plain', cards }], { 'views/0/cards': holiday }, helper);
  const { panel, page, drawn } = await openPreview(PHONE);
  expect(await drawn.locator('cb-placeholder span', { hasText: '/local/page.html' }).innerText()).not.toContain(
    'hunter2',
  );
  await drawn.locator('hui-tile-card', { hasText: 'Holiday' }).getByText('Unknown').waitFor();
  await panel.text('Not in your home yet, so drawn as unknown: input_boolean.holiday.').waitFor();

  await page.route('**/frontend_latest/app.*.js', (route) =>
    route.request().frame() === page.mainFrame() ? route.continue() : route.abort(),
  );
  await page.reload();
  await panel.text('cards could not be loaded, so there is no preview').waitFor();
  await panel.root.locator('cb-diff .added', { hasText: holiday.entity }).waitFor();
  await panel.button('Approve').tap();
  const saved = async () => (await ws({ type: 'lovelace/config', url_path: 'the-plain' })).views[0].cards;
  await expect.poll(saved).toEqual([...cards, holiday]);
});

test.skipIf(!existsSync(join(SAMPLES, SAMPLE)))(
  'someone’s real dashboard is drawn, and fits a phone at desktop width',
  async () => {
    const { views } = load(SAMPLE);
    await furnish(stack, read(SAMPLE));
    await propose(
      'Huis',
      views,
      Object.fromEntries(views.map((_: unknown, at: number) => [`views/${at}/cards`, PORCH])),
    );
    const { panel, preview, drawn, choose, refused } = await openPreview({ ...PHONE });
    await choose('Desktop');
    const switches = preview.getByRole('group', { name: 'View' }).getByRole('button');
    expect(await switches.count()).toBe(Math.min(views.length, 12));
    for (const button of await switches.all()) {
      await button.click();
      await drawn.getByText('Outside', { exact: true }).last().waitFor();
      expect(await drawn.locator('hui-error-card:not([severity=warning])').count(), await button.innerText()).toBe(0);
    }
    expect(await drawn.locator('body').evaluate(() => innerWidth)).toBe(1184);
    const { x, width } = (await preview.locator('iframe').boundingBox()) ?? expect.unreachable();
    expect(x + width).toBeLessThan(PHONE.viewport.width);
    await expectPresentable(panel);
    expect(refused).toEqual([]);
  },
);
