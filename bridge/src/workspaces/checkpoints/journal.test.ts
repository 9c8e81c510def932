import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Database } from '../../store/database.ts';
import { Blobs } from './blobs.ts';
import { Journal, LIMITS, listed } from './journal.ts';
import { plan, revert } from './revert.ts';
import { checkpointsSchema } from './schema.ts';

function workspace(setUp: string, limits = {}) {
  const dir = mkdtempSync(join(tmpdir(), 'checkpoints-'));
  const [root, copies] = [join(dir, 'work'), join(dir, 'copies')];
  for (const folder of [root, copies, join(dir, 'outside')]) mkdirSync(folder);
  onTestFinished(() => rmSync(dir, { recursive: true }));
  const db = new Database(':memory:');
  db.exec('CREATE TABLE turns (id TEXT PRIMARY KEY); CREATE TABLE chats (id TEXT PRIMARY KEY)');
  db.exec(checkpointsSchema.migrations.join(';'));
  const blobs = new Blobs(db, copies);
  const journal = new Journal({ db, blobs, rootOf: () => root, limits: { ...LIMITS, ...limits } });
  const sh = (script: string) => execFileSync('bash', ['--norc', '-ec', script], { cwd: root, encoding: 'utf8' });
  sh(setUp);
  let count = 0;
  async function turn(script: string) {
    const turn_id = String(++count);
    db.run('INSERT INTO turns VALUES (:turn_id)', { turn_id });
    await journal.open({ turn_id, chat_id: 'chat', folder: 'work' });
    sh(script);
    await journal.close(journal.get(turn_id), () => 'item');
    await journal.trim('work');
    return turn_id;
  }
  async function undo(id: string) {
    const steps = plan(journal.changesOf(id), await journal.refresh('work'), blobs);
    await revert(root, steps, blobs, ({ path }) => journal.markUndone(id, path));
    return Object.fromEntries(listed(steps).map(({ path, state }) => [path, state]));
  }
  const picture = () => sh("find . -printf '%p %y %m %l\\n' | sort; find . -type f -exec sha1sum {} + | sort");
  return { sh, turn, undo, picture, journal, blobs, copies };
}

test.each([
  'echo changed > a; rm -r d; mkdir -p new/deep; touch new/deep/x',
  'chmod 600 a run; chmod 700 d',
  'ln -sfn /nowhere link; ln -s a other',
  'rm a; mkdir a; touch a/inside',
  'rm -r d; echo file > d',
  'rm -r d; ln -s ../outside d',
  'rm link; echo file > link; rm a; ln -s run a',
  'mv d moved; rmdir empty; rm run',
  'mkdir locked; touch locked/x; chmod 555 locked',
])('undoes exactly: %s', async (script) => {
  const { turn, undo, picture, sh } = workspace(
    'echo a > a; echo r > run; chmod 777 run; mkdir -m 750 d empty; echo b > d/b; ln -s a link',
  );
  const before = picture();
  await undo(await turn(script));
  expect(picture()).toBe(before);
  expect(sh('ls ../outside')).toBe('');
});

test('a turn that changes nothing leaves no checkpoint', async () => {
  const { turn, journal } = workspace('echo a > a');
  expect(journal.get(await turn('touch a; echo x > b; rm b'))).toBeUndefined();
});

test('later edits stay, also inside a new folder and behind a new link', async () => {
  const { turn, undo, sh } = workspace('echo 1 > a; mkdir d; echo 1 > d/b');
  const id = await turn('echo 2 > a; rm d/b; mkdir new; touch new/x');
  sh('echo 3 > a; touch new/mine; rmdir d; ln -s ../outside d');
  expect(await undo(id)).toEqual({ a: 'edited', 'd/b': 'edited', 'new/x': 'undoable' });
  expect(sh('cat a; ls new; ls ../outside')).toBe('3\nmine\n');
});

test('a renamed file that was too large to keep is not deleted', async () => {
  const { turn, undo, sh } = workspace('seq 100 > big', { fileBytes: 10 });
  expect(await undo(await turn('mv big moved'))).toEqual({ big: 'not_kept', moved: 'not_kept' });
  expect(sh('ls')).toBe('moved\n');
});

test('files that come into sight are not taken for new ones', async () => {
  const { turn, undo, sh } = workspace('mkdir many; touch many/{1..6}', { entries: 5 });
  expect(await undo(await turn('rm many/{1..4}'))).toEqual({ many: 'not_kept' });
  expect(sh('ls many')).toBe('5\n6\n');
});

test('the oldest checkpoints make room', async () => {
  const { turn, journal, blobs, copies } = workspace('true', { totalBytes: 250 });
  for (const digit of [1, 2, 3, 4]) await turn(`printf %0100d ${digit} > a`);
  expect(journal.ofChat('chat').map(({ turn_id }) => turn_id)).toEqual(['4']);
  expect([blobs.bytes, readdirSync(copies).length]).toEqual([200, 2]);
});

test('a damaged copy stops the undo before it touches anything', async () => {
  const { turn, undo, sh, copies } = workspace('echo 1 > a');
  const id = await turn('echo 2 > a; touch b');
  for (const name of readdirSync(copies)) writeFileSync(join(copies, name), 'xx');
  await expect(undo(id)).rejects.toMatchObject({ code: 'copy_damaged' });
  expect(sh('cat a; ls')).toBe('2\na\nb\n');
});
