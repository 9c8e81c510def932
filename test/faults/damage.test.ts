import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { expect, onTestFinished, test } from 'vitest';
import { VERSION } from '../../bridge/src/settings/version.ts';
import { bridgeForFile } from '../stack/fixture.ts';

const { model, bridge } = await bridgeForFile({ settle: false });
const chat = await bridge.newChat();
await bridge.runTurn(chat, 'Remember the heron');

const DATABASE = join(bridge.data, 'bridge.sqlite');
const PAGE = 4096;

function sql(statement: string) {
  using db = new DatabaseSync(DATABASE);
  return db.prepare(statement).get();
}

const rewrite = (change: (bytes: Buffer) => Buffer) => (file: string) =>
  writeFileSync(file, change(readFileSync(file)));
const halved = rewrite((bytes) => bytes.subarray(0, bytes.length / 2));
const overwritten = rewrite((bytes) => bytes.fill('noise'));

function spoilItems(file: string) {
  const { rootpage } = sql("SELECT rootpage FROM sqlite_schema WHERE name = 'items'");
  rewrite((bytes) => bytes.fill(0, (rootpage - 1) * PAGE, rootpage * PAGE))(file);
}

/** Damages a file while the Bridge is stopped. Disposing checks that it is as it was left, and puts it right. */
async function damage(name: string, spoil: (file: string) => unknown) {
  const file = join(bridge.data, name);
  await bridge.kill('SIGTERM');
  const sound = readFileSync(file);
  spoil(file);
  const spoilt = readFileSync(file);
  bridge.log = '';
  return {
    async [Symbol.asyncDispose]() {
      await bridge.kill('SIGTERM');
      const left = readFileSync(file);
      writeFileSync(file, sound);
      expect(left.equals(spoilt)).toBe(true);
    },
  };
}

test.each([
  ['overwritten', 'data_damaged', overwritten],
  ['cut in half', 'data_damaged', halved],
  ['emptied', 'data_damaged', rewrite(() => Buffer.alloc(0))],
  ['missing one page of its messages', 'data_damaged', spoilItems],
  ['holding a setting that is not JSON', 'data_damaged', () => sql("REPLACE INTO settings VALUES ('guardian', '{')")],
  ['holding a setting out of range', 'data_damaged', () => sql("REPLACE INTO settings VALUES ('guardian', '7')")],
  ['from a newer version', 'data_too_new', () => sql("INSERT INTO schema_versions VALUES ('future', 1)")],
])('a database that is %s is left as it is, and the Bridge stays up to say so', async (_how, code, spoil) => {
  await using _ = await damage('bridge.sqlite', spoil);
  await bridge.restart();
  const error = { code, message: expect.stringContaining(DATABASE) };
  expect(await bridge.request('GET', '/link/info')).toMatchObject({ status: 503, body: { error } });
  expect(await bridge.request('POST', '/v1/chats', {})).toMatchObject({ status: 503, body: { error } });
  expect((await fetch(`${bridge.url}/live`)).status).toBe(200);
  expect((await fetch(`${bridge.url}/link/info`)).status).toBe(401);
  expect(await bridge.kill('SIGTERM')).toBe(0);
  expect(bridge.log).toContain(`The Bridge cannot start. ${DATABASE}`);
});

test.each([
  ['a newer version has run here', (marker: string) => writeFileSync(marker, 'Last opened by 99.0.0.\n')],
  ['it comes from a backup', (marker: string) => rmSync(marker)],
])('Codex is not started on data that is too new, when %s', async (_when, alter) => {
  await using _database = await damage('bridge.sqlite', () => sql("INSERT INTO schema_versions VALUES ('future', 1)"));
  // Each start of Codex begins by writing this afresh.
  await using _settings = await damage('codex/config.toml', (file) => writeFileSync(file, 'of = "a newer Codex"'));
  const marker = join(bridge.data, 'not-from-backup');
  const own = readFileSync(marker, 'utf8');
  onTestFinished(() => writeFileSync(marker, own));
  alter(marker);
  await bridge.restart();
  expect((await bridge.request('GET', '/v1/health')).body.error.code).toBe('data_too_new');
});

test("data that another version opened last is noted as this one's", async () => {
  await bridge.kill('SIGTERM');
  const marker = join(bridge.data, 'not-from-backup');
  writeFileSync(marker, 'Left by 0.1.0.\n');
  await bridge.restart();
  await bridge.waitForHealth('ready');
  expect(readFileSync(marker, 'utf8')).toContain(`Last opened by ${VERSION}.`);
  expect((await bridge.get('/v1/restore')).restored_at).toBeNull();
});

test('a damaged token is left as it is, and named in the log', async () => {
  await using _ = await damage('token', halved);
  await expect(bridge.restart()).rejects.toThrow(/code 1[\s\S]*token must hold/);
});

test('a damaged list of MCP servers is left as it is, and named in the log', async () => {
  const file = join(bridge.data, 'mcp-servers.json');
  writeFileSync(file, '{"version":1,"servers":[]}');
  {
    await using _ = await damage('mcp-servers.json', halved);
    await bridge.restart();
    await expect.poll(() => bridge.log).toContain('mcp_registry_damaged');
  }
  rmSync(file);
});

test('a damaged sign-in is left as it is, and the person is asked to sign in', async () => {
  await using _ = await damage('codex/auth.json', halved);
  await bridge.restart();
  expect(await bridge.waitForAccount()).toMatchObject({ status: 'signed_out', problem: { code: 'sign_in_damaged' } });
  expect(bridge.log).toContain('auth.json is damaged');
});

test("Codex's damaged index is left as it is and named, and Codex can do without it", async () => {
  const name = 'codex/thread_history_1.sqlite';
  const remove = (...endings: string[]) => {
    for (const ending of endings) rmSync(join(bridge.data, name + ending), { force: true });
  };
  {
    await using _ = await damage(name, (file) => {
      remove('-wal', '-shm');
      overwritten(file);
    });
    await bridge.restart();
    await bridge.waitForAccount('signed_in');
    expect((await bridge.runTurn(chat, 'Still there?')).error?.message).toContain(name);
    expect((await bridge.runTurn(await bridge.newChat(), 'Something new')).status).toBe('completed');
  }
  remove('', '-wal', '-shm');
  await bridge.restart();
  await bridge.waitForAccount('signed_in');
  await bridge.runTurn(chat, 'Back again?');
  expect(model.requestsFor('Back again?')[0].raw).toContain('Remember the heron');
});

test('with its files put back, the Bridge has lost nothing', async () => {
  await bridge.restart();
  await bridge.waitForAccount('signed_in');
  expect((await bridge.runTurn(chat, 'Which bird?')).status).toBe('completed');
  expect(model.requestsFor('Which bird?')[0].raw).toContain('Remember the heron');
});
