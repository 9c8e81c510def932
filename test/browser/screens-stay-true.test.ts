import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { homeForFile } from '../stack/fixture.ts';
import { expectPresentable } from './axe.ts';
import { chromiumForFile, PHONE } from './fixture.ts';
import type { Panel } from './panel.ts';

const { bridge, ha, setState } = await homeForFile();
const open = await chromiumForFile(ha);

async function photograph({ page }: Panel, name: string) {
  if (process.env.SCREENSHOTS) await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`) });
}

async function browse(files: Record<string, string>) {
  const { id, workspace } = await bridge.newChat();
  const write = (name: string, text: string) => writeFileSync(join(workspace, name), text);
  for (const [name, text] of Object.entries(files)) write(name, text);
  const panel = await open({ path: `/codex/chat/${id}` });
  await panel.button('Files and changes').click();
  const browser = panel.root.locator('cb-file-browser');
  const entry = (name: string) => browser.getByText(name, { exact: true });
  return { panel, browser, entry, write, remove: (name: string) => rmSync(join(workspace, name)) };
}

test('findings follow the home, and what another administrator ignores', async () => {
  const panel = await open();
  const battery = panel.root.getByRole('group', { name: /battery/ });
  await panel.text('It is at 7%').waitFor();
  await setState('sensor.front_door_battery', 100);
  await battery.waitFor({ state: 'detached' });
  await setState('sensor.front_door_battery', 4);
  await panel.text('It is at 4%').waitFor();

  const { items } = await bridge.get('/v1/home/findings');
  await bridge.post(`/v1/home/findings/${items.find(({ kind }) => kind === 'low_battery').id}/ignore`);
  await battery.waitFor({ state: 'detached' });
});

test('the file list follows the folder, and keeps a name that is being typed', async () => {
  const { panel, entry, write, remove } = await browse({ 'kept.txt': 'a', 'old.txt': 'b' });
  await panel.button('Rename kept.txt').click();
  await panel.page.keyboard.type('half');
  write('fresh.txt', 'c');
  remove('old.txt');
  await entry('fresh.txt').waitFor();
  await entry('old.txt').waitFor({ state: 'detached' });
  await panel.page.keyboard.type('way');
  expect(await panel.root.locator('cb-file-browser form input').inputValue()).toBe('halfway.txt');
});

test('one page says what Codex can use, and how to turn on the rest without an App', async () => {
  const panel = await open();
  await panel.text('Advanced').click();
  await panel.link('What Codex can use').click();
  const says = (name: string, text: string) =>
    panel.root.getByRole('region', { name, exact: true }).getByText(text, { exact: true }).waitFor();
  await says('Your home', 'On');
  await says('Web search', 'On');
  await says('MCP servers', '--enable-mcp');
  await says('The browser', '--enable-browser');
  await says('Host access', 'Not available');
  expect((await panel.root.locator('cb-abilities p').allTextContents()).join(' ')).not.toMatch(/\bApp/);
  await expectPresentable(panel);
  await photograph(panel, 'abilities-wide');

  onTestFinished(async () => void (await bridge.request('PATCH', '/v1/settings', { tool_policy: {} })));
  await bridge.request('PATCH', '/v1/settings', { tool_policy: { deny: ['web', 'home_change'] } });
  await says('Web search', 'Off');
  await says('Your home', 'Partly on');
  await panel.page.setViewportSize(PHONE.viewport);
  await expectPresentable(panel);
  await photograph(panel, 'abilities-phone');
});

test('every tab of Security is in view on a phone', async () => {
  const panel = await open({ path: '/codex/security/host', ...PHONE });
  await panel.text('Host access needs Home Assistant OS').waitFor();
  const tabs = await panel.root.getByRole('navigation', { name: 'Security' }).getByRole('link').all();
  expect(tabs.length).toBeGreaterThan(5);
  for (const tab of tabs) {
    const { left, right } = await tab.evaluate((link) => link.getBoundingClientRect().toJSON());
    expect([left >= 0, right <= PHONE.viewport.width]).toEqual([true, true]);
  }
  await photograph(panel, 'security-phone');
});

test.each(['log.txt', 'log.md', 'log.csv'])('an open %s follows its file, and keeps the place', async (name) => {
  const lines = (word: string) => Array.from({ length: 200 }, (_, at) => `${word} ${at},x\n\n`).join('');
  const { panel, browser, entry, write, remove } = await browse({ [name]: lines('early') });
  const asked: string[] = [];
  panel.page.on('request', (request) => asked.push(new URL(request.url()).pathname));
  const times = (route: string) => asked.filter((path) => path.endsWith(route)).length;
  await entry(name).click();
  await browser.getByText('early 199').waitFor();
  const scroller = browser.locator('.content');
  await scroller.evaluate((element) => element.scrollTo(0, 1500));
  await expect.poll(() => times('/file/version'), { timeout: 60_000 }).toBeGreaterThan(2);
  expect(times('/preview')).toBe(1);

  write(name, lines('later'));
  await browser.getByText('later 199').waitFor();
  expect(await scroller.evaluate((element) => element.scrollTop)).toBe(1500);
  remove(name);
  await browser.getByText('does not exist').waitFor();
  write(name, 'again');
  await browser.getByText('again').waitFor();
});

test('an open PDF follows its file, and keeps its page and zoom', async () => {
  const pdf = (pages: number) => `%PDF-1.4
1 0 obj <</Type /Catalog /Pages 2 0 R>> endobj
2 0 obj <</Type /Pages /Count ${pages} /Kids [${Array.from({ length: pages }, (_, at) => `${at + 3} 0 R`).join(' ')}]>> endobj
${Array.from({ length: pages }, (_, at) => `${at + 3} 0 obj <</Type /Page /Parent 2 0 R /MediaBox [0 0 99 99]>> endobj`).join('\n')}
trailer <</Root 1 0 R>>`;
  const { panel, entry, write } = await browse({ 'report.pdf': pdf(2) });
  await entry('report.pdf').click();
  await panel.text('Page 1 of 2').waitFor();
  await panel.button('Next page').click();
  await panel.button('Zoom in').click();
  write('report.pdf', pdf(3));
  await panel.text('Page 2 of 3').waitFor();
  await panel.text('150%').waitFor();
  write('report.pdf', pdf(1));
  await panel.text('Page 1 of 1').waitFor();
});
