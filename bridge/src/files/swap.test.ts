import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Refusal } from '../contract/refusal.ts';
import { readText } from './confined.ts';
import { listFolder, walk } from './listing.ts';
import { addFile, makeFolder, removeEntry, renameEntry, replaceFile } from './write.ts';

const EACH_WAY = 15;
// A write that finds the name free makes a folder there, which has to be moved aside.
const SWAPPER = `
  const { renameSync } = require('node:fs');
  const pause = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, Math.random());
  for (let stray = 0; ; ) for (const name of ['real', 'link']) {
    try { renameSync(name, 'top/swapped'); } catch { renameSync('top/swapped', 'stray' + stray++); continue; }
    pause();
    renameSync('top/swapped', name);
  }`;

test('nothing outside is read or changed while a folder keeps being swapped for a link', async () => {
  const base = mkdtempSync(join(tmpdir(), 'swap-'));
  const [root, outside] = [join(base, 'root'), join(base, 'outside')];
  for (const folder of [join(root, 'real'), join(root, 'top'), join(outside, 'tree')])
    mkdirSync(folder, { recursive: true });
  const planted = ['move', 'only-outside', 'read', 'tree/leaf', 'write'];
  for (const name of planted) writeFileSync(join(outside, name), 'secret');
  writeFileSync(join(root, 'real/read'), 'inside');
  symlinkSync(outside, join(root, 'link'));
  const swapper = spawn(process.execPath, ['-e', SWAPPER], { cwd: root, stdio: 'inherit' });
  const ended = once(swapper, 'exit');
  onTestFinished(async () => {
    swapper.kill();
    await ended;
    rmSync(base, { recursive: true });
  });

  const at = (name: string) => `top/swapped/${name}`;
  const restock = (name: string) => replaceFile(root, at(name), 'inside').catch(() => {});
  const attempts = {
    read: () => readText(root, at('read')),
    list: () => listFolder(root, 'top/swapped'),
    walk: () => Array.fromAsync(walk(root, 'top/swapped')),
    replace: () => replaceFile(root, at('write'), 'inside'),
    add: () => addFile(root, at('added'), 'inside'),
    mkdir: () => makeFolder(root, at('made')),
    rename: (round: number) => restock('move').then(() => renameEntry(root, at('move'), at(`moved${round}`))),
    remove: () => restock('tree/leaf').then(() => removeEntry(root, at('tree'))),
  };
  for (const attempt of Object.values(attempts)) {
    // Goes on until the race has been both won and lost often enough.
    for (let [round, done, refused] = [0, 0, 0]; done < EACH_WAY || refused < EACH_WAY; round++) {
      const result = await attempt(round).catch((error) => error);
      if (result instanceof Error) expect(result).toBeInstanceOf(Refusal);
      else done++;
      if (result?.code === 'not_a_regular_file') refused++;
      expect(JSON.stringify(result ?? '')).not.toMatch(/secret|only-outside/);
    }
  }

  expect(readdirSync(outside, { recursive: true }).sort()).toEqual([...planted, 'tree'].sort());
  for (const name of planted) expect(readFileSync(join(outside, name), 'utf8')).toBe('secret');
}, 120_000);
