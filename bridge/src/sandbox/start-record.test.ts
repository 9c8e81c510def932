import { chmodSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test, vi } from 'vitest';
import { newStart, recordProofs, requireProof } from './start-record.ts';

// Tests run as any user, so they say who owns the record.
const owner = vi.hoisted(() => ({ uid: 0 }));
vi.mock('node:fs', async (original) => {
  const fs = await original();
  return { ...fs, lstatSync: (path) => Object.assign(fs.lstatSync(path), owner) };
});

const folder = mkdtempSync(join(tmpdir(), 'start-record-'));
afterAll(() => rmSync(folder, { recursive: true }));
const image = (content) => [{ path: '/filter', content }];

async function recorded() {
  owner.uid = 0;
  const start = newStart(join(folder, 'start.json'), image('one'));
  await recordProofs(start, { image: () => {}, worker: () => Promise.reject(new Error('it had a network.')) });
  return start;
}

test('each proof counts by itself', async () => {
  const start = await recorded();
  expect(() => requireProof(start, 'image')).not.toThrow();
  expect(() => requireProof(start, 'worker')).toThrow('it had a network.');
  expect(() => requireProof(start, 'browser')).toThrow('did not run');
});

test.each([
  ['missing', (start) => rmSync(start.file)],
  ['writable by others', (start) => chmodSync(start.file, 0o666)],
  ["not root's", () => Object.assign(owner, { uid: 1000 })],
  ['from another start', () => recorded()],
  ['for another image', (start) => Object.assign(start, { image: newStart(start.file, image('two')).image })],
])('a record that is %s gives sandbox_unavailable', async (_name, spoil) => {
  const start = await recorded();
  await spoil(start);
  expect(() => requireProof(start, 'image')).toThrow(expect.objectContaining({ code: 'sandbox_unavailable' }));
});
