import { mkdtempDisposable, open, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import iconv from 'iconv-lite';
import { expect, test } from 'vitest';
import { previewOf } from './preview.ts';

async function preview(name: string, content: string | Buffer) {
  await using folder = await mkdtempDisposable(join(tmpdir(), 'preview-'));
  await writeFile(join(folder.path, name), content);
  await using file = await open(join(folder.path, name));
  return await previewOf(file, name).catch(({ code }) => code);
}

function png(side: number): Buffer {
  const size = side.toString(16).padStart(8, '0');
  return Buffer.from(`89504e470d0a1a0a0000000d49484452${size}${size}0806000000`, 'hex');
}

test.each([
  ['page.html', 'hello', 'no_preview'],
  ['picture.png', '<svg xmlns="http://www.w3.org/2000/svg"/>', 'no_preview'],
  ['notes.txt', '\uFEFF <!DOCTYPE html>', 'no_preview'],
  ['late.pdf', ' %PDF-1.4', 'no_preview'],
  ['cut.png', png(1).subarray(0, 10), 'no_preview'],
  ['program', 'ELF\0\0', 'no_preview'],
  ['huge.png', png(20_000), 'preview_too_large'],
  ['huge.pdf', '%PDF-'.padEnd(8_000_001), 'preview_too_large'],
])('%s is refused', async (name, content, code) => {
  expect(await preview(name, content)).toBe(code);
});

test('the bytes decide the type', async () => {
  expect((await preview('a.txt', png(10))).type).toBe('image/png');
  expect((await preview('a.png', '%PDF-'.padEnd(8_000_000))).type).toBe('application/pdf');
});

test.each(['utf8', 'utf16le', 'latin1'] as const)('text saved as %s reads the same', async (encoding) => {
  const saved = Buffer.from(`${encoding === 'latin1' ? '' : '\uFEFF'}Küche;21°\r\n`, encoding);
  expect(await preview('a.csv', saved)).toEqual({ text: 'Küche;21°\n', truncated: false });
});

test.each([
  ['cp1250', 'Łazienka\n'],
  ['cp1250', 'Pokój;Temp\nŁazienka;21,5\n'],
  ['cp1250', 'Místnost;Teplota\nKuchyň;21\n'],
  ['cp1251', 'Комната;Т\nКухня;21\n'],
  ['cp1252', 'Room;Cost\nHall;£12\n'],
  ['cp1252', 'Pièce;Coût\nEntrée;3 €\n'],
  ['gbk', '房间,温度\n客厅,21\n'],
  ['shiftjis', '部屋,温度\n寝室,21\n'],
  ['utf16be', '\uFEFFKüche;21°\n'],
  ['utf8', '\x1b[1ma\x1b[0m\x07\n'],
])('a short file in %s reads as it was written', async (encoding, text) => {
  expect((await preview('a.csv', iconv.encode(text, encoding))).text).toBe(text.replace('\uFEFF', ''));
});

test('long text is cut between characters', async () => {
  const { text, truncated } = await preview('a.txt', '€'.repeat(100_000));
  expect([text.replaceAll('€', ''), truncated]).toEqual(['', true]);
});
