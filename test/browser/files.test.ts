import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { say } from '../../dev/service/model.ts';
import { expectAccessible } from './axe.ts';
import { PHONE, proxiedBrowserForFile } from './fixture.ts';

const { dir, model, bridge, ha, nginx, open } = await proxiedBrowserForFile();

/** Home Assistant takes this for SQL if it stands in a URL. */
const SQL_LIKE = 'Reunion selection (1) 100% für #2.txt';
const HOSTILE = '<img src=x onerror=window.hit=1>.txt';

async function look({ page }, name: string) {
  await expectAccessible(page);
  if (process.env.SCREENSHOTS) await page.screenshot({ path: join(process.env.SCREENSHOTS, `files-${name}.png`) });
}

async function pick(panel, button: string, files) {
  const [chooser] = await Promise.all([panel.page.waitForEvent('filechooser'), panel.button(button).click()]);
  await chooser.setFiles(files);
}

async function saved(panel, button: string) {
  const [download] = await Promise.all([panel.page.waitForEvent('download'), panel.button(button).click()]);
  return { name: download.suggestedFilename(), content: readFileSync(await download.path()) };
}

test('files that are picked, dropped and pasted before the first message reach Codex, past an expired token', async () => {
  const content = randomBytes(3_000_000);
  expect((await fetch(`${nginx.url}/api/`, { method: 'POST', body: content.subarray(0, 1_100_000) })).status).toBe(413);
  const panel = await open({ as: 'nobody' });
  const { page } = panel;
  await page.locator('input[name=username]').fill(ha.login.username);
  await page.locator('input[name=password]').fill(ha.login.password);
  await page.keyboard.press('Enter');
  await panel.message.waitFor();

  let chunks = 0;
  await page.route('**/uploads/*?offset=*', async (route) => {
    if (++chunks === 2)
      await panel.root.evaluate((root) => Object.assign(root.hass.auth.data, { access_token: 'expired' }) && null);
    await route.continue();
  });
  const refused = page.waitForResponse((response) => response.status() === 401 && response.url().includes('/uploads/'));
  await pick(panel, 'Attach files', { name: SQL_LIKE, mimeType: 'text/plain', buffer: content });
  await refused;
  await panel.message.evaluate(async (field) => {
    const holding = (file: File) => {
      const data = new DataTransfer();
      data.items.add(file);
      return data;
    };
    const canvas = new OffscreenCanvas(64, 64);
    canvas.getContext('2d').fillRect(0, 0, 32, 32);
    const picture = new File([await canvas.convertToBlob()], 'image.png');
    const how = { bubbles: true, composed: true, cancelable: true };
    field.dispatchEvent(new ClipboardEvent('paste', { ...how, clipboardData: holding(picture) }));
    for (const name of ['dropped.txt', 'unwanted.txt']) {
      field.dispatchEvent(new DragEvent('drop', { ...how, dataTransfer: holding(new File(['dropped'], name)) }));
    }
  });
  await panel.button('Remove unwanted.txt').click();
  await look(panel, 'attached');
  model.when('Read these', [say('I have read them.')]);
  await panel.send('Read these');
  await panel.text('I have read them.').waitFor();

  const { workspace } = await bridge.get(`/v1/chats/${panel.chatId}`);
  expect(readdirSync(workspace).sort()).toEqual([SQL_LIKE, 'dropped.txt', 'image.png']);
  expect(readFileSync(join(workspace, SQL_LIKE)).equals(content)).toBe(true);
  expect(model.requestsFor('Read these')[0].raw).toContain('data:image/png;base64,');
  await panel.button('Files and changes').click();
  const download = await saved(panel, `Download ${SQL_LIKE}`);
  expect([download.name, download.content.equals(content)]).toEqual([SQL_LIKE, true]);
  await look(panel, 'pane');
  await panel.transcript.getByRole('button', { name: 'dropped.txt' }).click();
  await panel.root.locator('cb-preview').getByText('dropped', { exact: true }).waitFor();
});

test('on a phone, an upload resumes after a reload and a restart, and files are renamed, zipped and deleted', async () => {
  const chat = await bridge.newChat();
  const at = (path: string) => join(chat.workspace, path);
  mkdirSync(at('Reports'));
  for (const name of [HOSTILE, 'meter.bin', 'Reports/may.txt']) writeFileSync(at(name), 'mine');
  const source = join(dir, 'meter.bin');
  writeFileSync(source, randomBytes(2_000_000));
  const panel = await open({ ...PHONE, colorScheme: 'dark', path: `/codex/chat/${chat.id}` });
  const { page } = panel;
  await panel.button('Files and changes').waitFor();
  await look(panel, 'phone-chat');
  await panel.button('Files and changes').click();

  await page.route('**/uploads/*?offset=1048576', (route) => route.abort());
  await pick(panel, 'Upload files', source);
  await panel.text('Waiting for the connection').waitFor();
  await page.reload();
  await page.unrouteAll();
  await panel.button('Files and changes').click();
  await panel.text('Choose the file again').waitFor();
  await panel.button('Delete Reports').waitFor();
  await look(panel, 'phone');
  const offsets: string[] = [];
  page.on('request', (request) => offsets.push(...new URL(request.url()).searchParams.getAll('offset')));
  await bridge.kill();
  await pick(panel, 'Upload files', source);
  await panel.text('Waiting for the connection').waitFor();
  await bridge.restart();
  await panel.text('was saved as meter (2).bin').waitFor();
  expect(offsets).toEqual(['1048576', '1572864']);
  expect(readFileSync(at('meter (2).bin')).equals(readFileSync(source))).toBe(true);

  await panel.button(`Rename ${HOSTILE}`).click();
  const field = panel.root.getByRole('textbox', { name: 'New name' });
  await field.fill('meter.bin');
  await field.press('Enter');
  await panel.text('already exists').waitFor();
  await field.fill(SQL_LIKE);
  await panel.button('Close files').click();
  await panel.button('Files and changes').click();
  await field.press('Enter');
  await panel.button(`Delete ${SQL_LIKE}`).click();
  await panel.button('Delete').click();
  await expect.poll(() => existsSync(at(SQL_LIKE))).toBe(false);
  expect(readFileSync(at('meter.bin'), 'utf8')).toBe('mine');
  const zip = await saved(panel, 'Download Reports');
  expect([zip.name, zip.content.includes('Reports/may.txt')]).toEqual(['Reports.zip', true]);
  expect(await page.evaluate(() => 'hit' in window)).toBe(false);
  await page.keyboard.press('Escape');
  await panel.button('Close files').waitFor({ state: 'detached' });
});

test('folders are picked and dropped, a file is sent without words, and a text too large for the proxy is kept', async () => {
  const chat = await bridge.newChat();
  for (const name of ['Picked', 'Dropped']) {
    mkdirSync(join(dir, name, 'Küche'), { recursive: true });
    for (const path of ['a.txt', 'Küche/a.txt']) writeFileSync(join(dir, name, path), `${name}/${path}`);
  }
  const panel = await open({ colorScheme: 'dark', path: `/codex/chat/${chat.id}` });
  await panel.button('Files and changes').click();
  await pick(panel, 'Upload a folder', join(dir, 'Picked'));
  const { x, y } = await panel.root.locator('cb-file-browser .content').boundingBox();
  const devtools = await panel.page.context().newCDPSession(panel.page);
  const data = { items: [], files: [join(dir, 'Dropped')], dragOperationsMask: 1 };
  for (const type of ['dragEnter', 'dragOver', 'drop'] as const) {
    await devtools.send('Input.dispatchDragEvent', { type, x: x + 50, y: y + 200, data });
  }
  for (const path of ['Picked/a.txt', 'Picked/Küche/a.txt', 'Dropped/a.txt', 'Dropped/Küche/a.txt']) {
    await expect.poll(() => readFileSync(join(chat.workspace, path), 'utf8')).toBe(path);
  }

  model.when('wordless.txt', [say('What shall I do with it?')]);
  await pick(panel, 'Attach files', { name: 'wordless.txt', mimeType: 'text/plain', buffer: Buffer.from('hi') });
  await panel.button('Send').click();
  await panel.text('What shall I do with it?').waitFor();
  await look(panel, 'folders');

  await panel.message.evaluate((field) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData('text/plain', '家'.repeat(400_000));
    field.dispatchEvent(new ClipboardEvent('paste', { clipboardData, cancelable: true }));
  });
  await panel.button('Send').click();
  await panel.text('Attach long text as a file').waitFor();
  await panel.button('Remove pasted text').waitFor();
});
