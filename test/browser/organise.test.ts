import { readFile } from 'node:fs/promises';
import { expect, test } from 'vitest';
import { say } from '../../dev/service/model.ts';
import { expectAccessible } from './axe.ts';
import { PHONE, proxiedBrowserForFile } from './fixture.ts';
import type { Panel } from './panel.ts';

const { open, model, bridge } = await proxiedBrowserForFile();

const titled = (panel: Panel, name: string) =>
  panel.root.getByRole('heading', { level: 1, name, exact: true }).waitFor();

async function choose(panel: Panel, name: string) {
  await panel.button('Chat options').click();
  await panel.button(name).click();
}

async function goAhead(panel: Panel, name: string) {
  const button = panel.root.getByRole('dialog').getByRole('button', { name, exact: true });
  await button.click();
  await button.waitFor({ state: 'hidden' });
}

async function enterName(panel: Panel, name: string) {
  await panel.root.getByRole('textbox', { name: 'Name' }).fill(name);
  await panel.page.keyboard.press('Enter');
  await titled(panel, name);
}

async function inspect({ page }: Panel, name: string) {
  if (process.env.SCREENSHOTS) await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}.png` });
  await expectAccessible(page);
}

test('a chat starts in a project, and is renamed, pinned, copied, moved, exported and deleted', async () => {
  model.when('Plan the beds', [say('Roses by the wall')]);
  const panel = await open({ path: '/codex/projects' });
  await panel.button('New project').click();
  await enterName(panel, 'Garden <b>');
  await panel.select('Mode').selectOption('read');
  await panel.button('New chat in this project').click();
  await panel.send('Plan the beds');
  await panel.text('Roses by the wall').waitFor();
  const source = panel.chatId;
  await expect.poll(() => bridge.get(`/v1/chats/${source}`)).toMatchObject({ mode: 'read', status: 'idle' });

  await panel.button('Chat options').press('Enter');
  await panel.button('Rename').waitFor();
  for (const key of ['Tab', 'Enter']) await panel.page.keyboard.press(key);
  await enterName(panel, 'Flower beds');
  await choose(panel, 'Pin');
  await panel.root.getByRole('heading', { name: 'Pinned' }).waitFor();
  await choose(panel, 'Continue in a copy');
  await goAhead(panel, 'Make a copy');
  await titled(panel, 'Flower beds (copy)');
  await panel.button('Chat options').click();
  await inspect(panel, 'menu');
  await panel.button('Move to a project').click();
  await panel.root.getByRole('radio', { name: 'No project' }).check();
  await inspect(panel, 'move');
  await goAhead(panel, 'Move');
  expect((await bridge.get(`/v1/chats/${panel.chatId}`)).project_id).toBeNull();

  const saved = panel.page.waitForEvent('download');
  await choose(panel, 'Export as Markdown');
  expect((await saved).suggestedFilename()).toBe('Flower-beds-copy.md');
  expect(await readFile(await (await saved).path(), 'utf8')).toContain('Roses by the wall');

  await choose(panel, 'Delete');
  await goAhead(panel, 'Delete');
  await panel.link('(copy)').waitFor({ state: 'hidden' });
  await panel.page.goBack();
  await titled(panel, 'Flower beds');

  await panel.root.getByRole('link', { name: 'Garden <b>', exact: true }).click();
  await panel.root.locator('cb-chat-list').getByText('Flower beds').waitFor();
  await inspect(panel, 'project');
  await panel.button('Delete project').click();
  await goAhead(panel, 'Delete');
  await panel.link('Garden').first().waitFor({ state: 'hidden' });
  expect((await bridge.request('GET', `/v1/chats/${source}`)).status).toBe(404);
});

test('on a phone held sideways, the drawer still has room for chats and reaches every screen', async () => {
  const panel = await open({ ...PHONE, viewport: { width: 640, height: 360 } });
  await panel.button('Chats').tap();
  const list = await panel.root.getByRole('navigation', { name: 'Chats' }).boundingBox();
  expect(list?.height).toBeGreaterThan(4 * 44);
  await panel.link('Notes').tap();
  await panel.button('Add note').waitFor();
});

test('on a phone, search finds an archived message and Back returns to the results', async () => {
  const chat = await bridge.newChat();
  model.when('Which lamp?', [say('It is light.küche_decke, above the <table> in the kitchen.')]);
  await bridge.runTurn(chat, 'Which lamp?');
  await bridge.patch(`/v1/chats/${chat.id}`, { archived: true });
  const panel = await open({ ...PHONE, colorScheme: 'dark', path: '/codex/search' });
  await panel.root.getByRole('searchbox').fill('"light.kuche');
  await panel.root.locator('mark').getByText('light.küche').waitFor();
  await inspect(panel, 'search');
  await panel.root.locator('mark').click();
  await titled(panel, 'Which lamp?');
  expect(panel.page.url()).toContain((await bridge.items(chat)).find(({ kind }) => kind === 'assistant').id);
  await choose(panel, 'Delete');
  await inspect(panel, 'delete');
  await goAhead(panel, 'Cancel');
  await panel.page.goBack();
  await panel.root.locator('mark').waitFor();

  await panel.button('Chats').click();
  await panel.text('Advanced').click();
  await inspect(panel, 'drawer');
  await panel.link('Settings').click();
  await panel.select('Chats that can work at once').selectOption('5');
  await panel.select('Room for files in each chat or project').selectOption({ label: '5 GB' });
  await panel.select('Disk space to keep free').selectOption({ label: '256 MB' });
  await expect
    .poll(() => bridge.get('/v1/settings'))
    .toMatchObject({ max_parallel_turns: 5, workspace_quota_mib: 5120, min_free_disk_mib: 256 });
  await inspect(panel, 'settings');
  await panel.button('Chats').click();
  await panel.link('Archived chats').click();
  await panel.link('Which lamp?').click();
  await choose(panel, 'Take out of the archive');
  await panel.page.getByText('Chat taken out of the archive').first().waitFor();
  expect(await bridge.get(`/v1/chats/${chat.id}`)).toMatchObject({ archived: false });
});
