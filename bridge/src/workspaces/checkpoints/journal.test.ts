import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import type { Direction } from '../../contract/changes.ts';
import { Database } from '../../store/database.ts';
import { Blobs } from './blobs.ts';
import { facing } from './facing.ts';
import { Journal, LIMITS, listed } from './journal.ts';
import { plan, revert } from './revert.ts';
import { checkpointsSchema } from './schema.ts';

const fuse = vi.hoisted(() => ({ writes: Infinity }));

// An undo makes and removes everything through these two, so a test can stop it just after any such write.
vi.mock('../../files/confined.ts', async (original) => {
  const confined = await original<typeof import('../../files/confined.ts')>();
  return {
    ...confined,
    inParent: (...given: Parameters<typeof confined.inParent>) => confined.inParent(...given).then(burn),
  };
});
vi.mock('../../files/write.ts', async (original) => {
  const write = await original<typeof import('../../files/write.ts')>();
  return { ...write, makeFolder: (root: string, path: string) => write.makeFolder(root, path).then(burn) };
});

function burn<T>(result: T): T {
  if (--fuse.writes > 0) return result;
  fuse.writes = Infinity;
  throw new Error('Crashed');
}

const TABLES = `CREATE TABLE turns (id TEXT PRIMARY KEY, terms TEXT); CREATE TABLE chats (id TEXT PRIMARY KEY);
  CREATE TABLE items (turn_id TEXT, kind TEXT, details TEXT)`;

function workspace(setUp: string, limits = {}) {
  const dir = mkdtempSync(join(tmpdir(), 'checkpoints-'));
  const [root, copies] = [join(dir, 'work'), join(dir, 'copies')];
  for (const folder of [root, copies, join(dir, 'outside')]) mkdirSync(folder);
  onTestFinished(() => rmSync(dir, { recursive: true }));
  const db = new Database(':memory:');
  db.exec(TABLES);
  db.exec(checkpointsSchema.migrations.join(';'));
  const blobs = new Blobs(db, copies);
  const journal = new Journal({ db, blobs, rootOf: (folder) => join(dir, folder), limits: { ...LIMITS, ...limits } });
  const sh = (script: string) => execFileSync('bash', ['--norc', '-ec', script], { cwd: root, encoding: 'utf8' });
  sh(setUp);
  let count = 0;
  const evicted: string[] = [];
  async function turn(script: string, { folder = 'work', unattended = 0 } = {}) {
    const turn_id = String(++count);
    db.run('INSERT INTO turns (id) VALUES (:turn_id)', { turn_id });
    await journal.open({ turn_id, chat_id: 'chat', folder, unattended });
    sh(`cd ../${folder}; ${script}`);
    await journal.close(journal.get(turn_id), () => 'item');
    await journal.trim(folder, (id) => evicted.push(id));
    return turn_id;
  }
  async function undo(id: string, direction: Direction = 'undo') {
    const steps = plan(facing(direction, journal.changesOf(id)), await journal.refresh('work'), blobs);
    await revert(root, steps, blobs, {
      begin: (paths) => journal.begin(id, paths),
      done: ({ path }) => journal.mark(id, path, direction === 'undo'),
    });
    return Object.fromEntries(listed(steps).map(({ path, state }) => [path, state]));
  }
  const picture = () => sh("find . -printf '%p %y %m %l\\n' | sort; find . -type f -exec sha1sum {} + | sort");
  return { sh, turn, undo, picture, journal, blobs, copies, evicted };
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
])('undoes and redoes exactly: %s', async (script) => {
  const { turn, undo, picture, sh, journal } = workspace(
    'echo a > a; echo r > run; chmod 777 run; mkdir -m 750 d empty; echo b > d/b; ln -s a link',
  );
  const before = picture();
  const id = await turn(script);
  const after = picture();
  await undo(id);
  expect(picture()).toBe(before);
  await journal.trim('work', () => {});
  await undo(id, 'redo');
  expect(picture()).toBe(after);
  await undo(id);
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

test('a redo leaves what was edited, made or deleted after the undo', async () => {
  const { turn, undo, sh } = workspace('echo 1 | tee a b gone kept; mkdir d; echo 1 > d/x');
  const id = await turn('echo 2 | tee a b gone new; rm -r d kept');
  await undo(id);
  sh('echo mine | tee a new kept d/mine; rm gone');
  const states = { a: 'edited', b: 'undoable', 'd/x': 'undoable', gone: 'edited', kept: 'edited', new: 'edited' };
  expect(await undo(id, 'redo')).toEqual(states);
  expect(sh('cat a b new kept d/*; ls')).toBe('mine\n2\nmine\nmine\nmine\na\nb\nd\nkept\nnew\n');
});

test('an undo that a crash cut short is finished, and its draft goes', async () => {
  const { turn, undo, sh } = workspace('echo 1 | tee a b');
  const id = await turn('echo 2 | tee a b');
  sh('echo 1 > a; touch .writing-undo');
  await undo(id);
  expect(sh('cat a b; ls -A')).toBe('1\n1\na\nb\n');
});

test.each([
  'ln -sfn /nowhere link',
  'rm link; echo file > link; rm a; ln -s d a',
  'rm a; mkdir a; touch a/inside; chmod 555 a',
  'rm -r d; echo file > d',
  'rm -r d; ln -s ../outside d',
])('wherever a crash stops an undo or a redo, the next one completes it: %s', { timeout: 60_000 }, async (script) => {
  const { turn, undo, picture } = workspace('echo a > a; mkdir -m 750 d; echo b > d/b; ln -s a link');
  const before = picture();
  const id = await turn(script);
  const goals = { undo: before, redo: picture() };
  let crashes = 0;
  for (let writes = 1; writes <= 4; writes++) {
    for (const direction of ['undo', 'redo'] as const) {
      fuse.writes = writes;
      await undo(id, direction).catch(({ message }) => {
        expect(message).toBe('Crashed');
        crashes++;
      });
      fuse.writes = Infinity;
      expect(Object.values(await undo(id, direction))).not.toContain('edited');
      expect(picture()).toBe(goals[direction]);
    }
  }
  expect(crashes).toBeGreaterThanOrEqual(4);
});

test('what a person deletes, or writes where a crash left nothing, is their edit', async () => {
  const { turn, undo, sh } = workspace('ln -s a link');
  const id = await turn('ln -sfn b link');
  sh('rm link');
  expect(await undo(id)).toEqual({ link: 'edited' });
  sh('ln -s b link');
  fuse.writes = 1;
  await expect(undo(id)).rejects.toThrow('Crashed');
  sh('echo mine > link');
  expect(await undo(id)).toEqual({ link: 'edited' });
  expect(sh('cat link')).toBe('mine\n');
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

test.each(['work', 'outside'])(
  "204 unattended turns in %s leave a person's Undo",
  async (folder) => {
    const { turn, undo, sh, evicted } = workspace('echo 1 > a');
    const own = await turn('echo 2 > a');
    for (let run = 0; run < 204; run++) await turn(`echo ${run} > log`, { folder, unattended: 1 });
    expect(evicted).toEqual(['2', '3', '4', '5']);
    await undo(own);
    expect(sh('cat a')).toBe('1\n');
  },
  120_000,
);

test("each workspace has its own allowance of people's turns", async () => {
  const { turn, evicted } = workspace('true', { checkpoints: 2 });
  await turn('echo 1 > a');
  for (const digit of [2, 3, 4]) await turn(`echo ${digit} > a`, { folder: 'outside' });
  expect(evicted).toEqual(['2']);
});

test.each([
  ['unattended work', { unattended: 1 }],
  ['unattended work elsewhere', { unattended: 1, folder: 'outside' }],
  ['a workspace that holds more', { folder: 'outside' }],
])('%s pays for the space that it takes', async (_who, by) => {
  const { turn, undo, sh, evicted } = workspace('echo 1 > a', { totalBytes: 250 });
  const own = await turn('echo 2 > a');
  for (const digit of [2, 3, 4]) await turn(`printf %0100d ${digit} > b`, by);
  await turn('printf %0300d 5 > b', by);
  expect(evicted).toEqual(['2', '3', '4', '5']);
  await undo(own);
  expect(sh('cat a')).toBe('1\n');
});

test('the upgrade tells unattended checkpoints apart, and marks the turns that had lost theirs', () => {
  const db = new Database(':memory:');
  const [first, ...later] = checkpointsSchema.migrations;
  db.exec(`${TABLES}; ${first};
    INSERT INTO turns VALUES ('own', '{"origin":{"kind":"chat"}}'), ('run', '{"origin":{"kind":"action"}}');
    INSERT INTO checkpoints (turn_id, chat_id, folder, created_at) SELECT id, '', '', '' FROM turns;
    INSERT INTO items VALUES ('own', 'changes', '{}'), ('gone', 'changes', '{}'), ('gone', 'user', '{}');
    ${later.join(';')}`);
  expect(db.all('SELECT turn_id FROM checkpoints WHERE unattended')).toEqual([{ turn_id: 'run' }]);
  expect(db.all('SELECT details FROM items').map(({ details }) => details)).toEqual(['{}', '{"not_kept":true}', '{}']);
});

test('a damaged copy stops the undo before it touches anything', async () => {
  const { turn, undo, sh, copies } = workspace('echo 1 > a');
  const id = await turn('echo 2 > a; touch b');
  for (const name of readdirSync(copies)) writeFileSync(join(copies, name), 'xx');
  await expect(undo(id)).rejects.toMatchObject({ code: 'copy_damaged' });
  expect(sh('cat a; ls')).toBe('2\na\nb\n');
});
