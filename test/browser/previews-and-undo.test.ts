import { copyFileSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { exec, say } from '../../dev/service/model.ts';
import { expectAccessible } from './axe.ts';
import { PHONE, proxiedBrowserForFile } from './fixture.ts';
import type { Panel } from './panel.ts';

const SAMPLES = join(import.meta.dirname, '../../../shared/samples/pdfs');
/** Each sample's pages, and the bounds on the share of its first page that is ink. */
const PDFS = {
  'google-doc-document.pdf': [1, 0.01, 0.3],
  'habibi-rotated.pdf': [4, 0.0001, 0.05],
  'jbig2.pdf': [1, 0.01, 0.4],
  'libreoffice-form.pdf': [1, 0.002, 0.2],
  'lichtenstein.pdf': [1, 0.2, 1],
  'multicolumn.pdf': [3, 0.01, 0.3],
  'standard_fonts.pdf': [14, 0.01, 0.4],
  'vertical.pdf': [3, 0.0005, 0.2],
};

const { open, model, bridge } = await proxiedBrowserForFile();

async function photograph({ page }: Panel, name: string) {
  if (process.env.SCREENSHOTS) await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`) });
}

async function browse(fill: (workspace: string) => void, device = {}) {
  const chat = await bridge.newChat();
  fill(chat.workspace);
  const panel = await open({ path: `/codex/chat/${chat.id}`, ...device });
  await panel.button('Files and changes').click();
  const show = async (name: string, isFirst = false) => {
    if (!isFirst) await panel.button('All files').click();
    await panel.root.locator('cb-file-browser').getByText(name, { exact: true }).click();
  };
  return { panel, show, preview: panel.root.locator('cb-preview') };
}

test.skipIf(!existsSync(SAMPLES))('every sample PDF draws, with pages and zoom', { timeout: 300_000 }, async () => {
  const names = Object.keys(PDFS);
  expect(readdirSync(SAMPLES).filter((name) => name.endsWith('.pdf'))).toEqual(names);
  const { panel, show, preview } = await browse((workspace) => {
    for (const name of names) copyFileSync(join(SAMPLES, name), join(workspace, name));
  });
  const complaints: string[] = [];
  panel.page.on(
    'console',
    (line) => /Warning:.*(load|decode|fetch)/i.test(line.text()) && complaints.push(line.text()),
  );
  const drawn = (page: number, pages: number) =>
    preview
      .locator(`[aria-label="Page ${page} of ${pages}"][aria-busy=false] canvas`)
      .evaluate((canvas: HTMLCanvasElement) => {
        const { width, height } = canvas;
        const { data } = canvas.getContext('2d').getImageData(0, 0, width, height);
        const dark = data.filter((value, at) => at % 4 === 1 && value < 200);
        return { width, height, ink: dark.length / (width * height) };
      });

  for (const [name, [pages, least, most]] of Object.entries(PDFS)) {
    await show(name, name === names[0]);
    const { ink, width, height } = await drawn(1, pages);
    await photograph(panel, name);
    expect.soft(ink, name).toBeGreaterThan(least);
    expect.soft(ink, name).toBeLessThanOrEqual(most);
    if (name.includes('rotated')) expect(width).toBeGreaterThan(height);
  }
  await panel.button('Next page').press('Enter');
  const { width } = await drawn(2, 3);
  await panel.enter('Zoom in');
  expect((await drawn(2, 3)).width / width).toBeCloseTo(1.5, 1);
  expect(complaints).toEqual([]);
  await expectAccessible(panel.page);
});

test('tables and images show on a phone, and hostile files do nothing', { timeout: 300_000 }, async () => {
  const attack = '<img src=x onerror="window.attacked=1"><script>window.attacked=1</script>';
  const hostileName = '<img src=x onerror=window.attacked=1> #&%.md';
  const files = {
    'use.csv': `\uFEFFRoom;Use\r\n"Küche; east";1,5\r\n${attack};2\r\n`,
    'dot.txt': Buffer.from('R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7', 'base64'),
    [hostileName]: `# Title\n\n${attack}\n\n![remote](http://127.0.0.1:9/a.png)`,
    'drawing.png': '<svg xmlns="http://www.w3.org/2000/svg" onload="window.attacked=1"/>',
    'broken.pdf': '%PDF-1.7 and nothing more',
  };
  const fill = (workspace: string) => {
    for (const [name, content] of Object.entries(files)) writeFileSync(join(workspace, name), content);
  };
  const { panel, show, preview } = await browse(fill, { ...PHONE, colorScheme: 'dark' });

  await show('use.csv', true);
  await preview.getByRole('table').waitFor();
  expect(await preview.getByRole('cell').allTextContents()).toEqual(['Küche; east', '1,5', attack, '2']);
  await photograph(panel, 'table');
  await expectAccessible(panel.page);
  await show('dot.txt');
  await expect.poll(() => preview.locator('img').evaluate((image) => image.naturalWidth), { timeout: 60_000 }).toBe(1);
  await show(hostileName);
  await preview.getByRole('heading', { name: 'Title' }).waitFor();
  expect(await preview.locator('img, script, iframe, embed, object').count()).toBe(0);
  await show('broken.pdf');
  await preview.getByText('could not be drawn').waitFor();
  await show('drawing.png');
  const saved = panel.page.waitForEvent('download');
  await preview.getByRole('button', { name: 'Download' }).click();
  expect((await saved).suggestedFilename()).toBe('drawing.png');
  expect(await panel.page.evaluate('window.attacked')).toBeUndefined();
});

test('a turn shows its diff, and undo shows its own, warns of a later edit and can be redone', {
  timeout: 300_000,
}, async () => {
  const chat = await bridge.newChat();
  const file = (name: string) => join(chat.workspace, name);
  writeFileSync(file('heating.yaml'), 'day: 21\nnight: 18\n');
  model.when('Cooler nights', [exec('sed -i s/18/16/ heating.yaml; echo Done > notes.txt')], [say('It is 16 now.')]);
  await bridge.runTurn(chat, 'Cooler nights');
  writeFileSync(file('notes.txt'), 'Mine');

  const panel = await open({ path: `/codex/chat/${chat.id}` });
  await panel.transcript.getByText('Changed 2 files').click();
  await panel.text('+night: 16').waitFor();
  await panel.button('Undo changes').press('Enter');
  await panel.text('will stay as they are: notes.txt').waitFor();
  const dialog = panel.root.getByRole('alertdialog');
  await dialog.getByText('-night: 16').waitFor();
  await photograph(panel, 'undo-review');
  await expectAccessible(panel.page);
  await panel.enter('Undo the others');
  await panel.text('Partly undone').waitFor();
  expect(readFileSync(file('heating.yaml'), 'utf8') + readFileSync(file('notes.txt'))).toBe('day: 21\nnight: 18\nMine');

  await panel.button('Files and changes').click();
  await panel.button('Changes').click();
  await panel.root.locator('cb-changes').getByText('-night: 18').waitFor();
  await photograph(panel, 'changes');
  await expectAccessible(panel.page);
  await panel.page.setViewportSize(PHONE.viewport);
  await panel.page.emulateMedia({ colorScheme: 'dark' });
  await photograph(panel, 'changes-phone');

  await panel.root.locator('cb-changes').getByRole('button', { name: 'Redo changes' }).click();
  await dialog.getByText('+night: 16').waitFor();
  await photograph(panel, 'redo-review-phone');
  await dialog.getByRole('button', { name: 'Redo changes' }).click();
  await panel.text('Codex will be told what was redone').waitFor();
  expect(readFileSync(file('heating.yaml'), 'utf8') + readFileSync(file('notes.txt'))).toBe('day: 21\nnight: 16\nMine');
});

test('a turn that cannot be undone says so before it is unfolded', { timeout: 300_000 }, async () => {
  const chat = await bridge.newChat();
  writeFileSync(join(chat.workspace, 'video.bin'), Buffer.alloc(9 * 1024 * 1024));
  model.when('Make room', [exec('rm video.bin')], [say('It is gone.')]);
  await bridge.runTurn(chat, 'Make room');
  const panel = await open({ path: `/codex/chat/${chat.id}` });
  await panel.transcript.locator('summary', { hasText: 'Changed 1 file' }).getByText('Cannot be undone').waitFor();
  await photograph(panel, 'not-kept');
  await panel.page.setViewportSize(PHONE.viewport);
  await photograph(panel, 'not-kept-phone');
});
