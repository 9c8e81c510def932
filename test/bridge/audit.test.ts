import { spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  appendFileSync,
  chmodSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { exec, say } from '../../dev/service/model.ts';
import { bridgeForFile } from '../stack/fixture.ts';
import { copyFiles, restoreBackup, runHook } from '../stack/supervisor-backup.ts';

const { model, bridge } = await bridgeForFile();
await bridge.patch('/v1/settings', { guardian: 'off' });
const folder = join(bridge.data, 'audit');
const newestFile = () => join(folder, readdirSync(folder).sort().at(-1));
const failures = ({ checks }) => checks.filter(({ status }) => status === 'fail').map(({ id }) => id);
const failing = async () => failures(await bridge.get('/v1/checkup'));

async function audit(flags = [], env = {}, data = bridge.data) {
  const bundle = join(import.meta.dirname, '../../dist/codex-bridge.js');
  const child = spawn(process.execPath, [bundle, 'audit', '--json', '--data', data, ...flags], {
    env: { PATH: process.env.PATH, ...env },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const [output, [code]] = await Promise.all([text(child.stdout), once(child, 'close')]);
  return [code, ...failures(JSON.parse(output))];
}

test("a command's verdict and outcome are listed and exported, without its output", async () => {
  const chat = await bridge.newChat({ model: 'gpt-5.5' });
  model.when('Count', [exec('echo $((6*7))s; exit 3')], [say('Done')]);
  await bridge.runTurn(chat, 'Count');
  expect((await bridge.get(`/v1/audit?chat_id=${chat.id}&action=tool`)).items).toMatchObject([
    { action: 'tool.result', outcome: 'exit 3', actor: 'token' },
    { action: 'tool.call', verdict: 'allow' },
  ]);
  const reply = await fetch(`${bridge.url}/v1/audit/export`, { headers: { authorization: `Bearer ${bridge.token}` } });
  const exported = await reply.text();
  expect(exported).toBe(readFileSync(newestFile(), 'utf8'));
  expect(exported).not.toContain('42s');
});

test('a healthy Bridge passes without a model request, and the command leaves it alone', async () => {
  const before = model.requests.length;
  expect(await failing()).toEqual([]);
  expect(await audit()).toEqual([0]);
  expect(model.requests).toHaveLength(before);
  expect((await bridge.get('/v1/account')).status).toBe('signed_in');
  expect((await bridge.get('/v1/checkup/reports')).items.length).toBeGreaterThan(0);
});

test('an empty folder passes and stays empty; an API key and a missing sandbox fail', async () => {
  const empty = join(bridge.dir, 'empty');
  mkdirSync(empty);
  expect(await audit([], {}, empty)).toEqual([0]);
  expect(await audit([], { OPENAI_API_KEY: 'k', PATH: empty }, empty)).toEqual([1, 'api_keys', 'sandbox']);
  expect(readdirSync(empty)).toEqual([]);
});

test('loose permissions fail, and are fixed', async () => {
  chmodSync(bridge.data, 0o755);
  for (const file of [bridge.tokenFile, newestFile()]) chmodSync(file, 0o644);
  expect(await audit()).toEqual([1, 'configuration_permissions', 'token_storage', 'file_permissions']);
  expect(failures(await bridge.post('/v1/checkup/token_storage/fix'))).not.toContain('token_storage');
  expect(await audit(['--fix'])).toEqual([0]);
  expect(statSync(bridge.data).mode & 0o777).toBe(0o700);
});

test('a lasting failure crosses the link as a repair, and its fix clears it', async () => {
  chmodSync(bridge.tokenFile, 0o644);
  await failing();
  using db = new DatabaseSync(join(bridge.data, 'bridge.sqlite'), { timeout: 5000 });
  db.exec(`UPDATE checkup_reports SET report = json_set(report, '$.at', '2020-01-01T00:00:00Z')`);
  await failing();
  const headers = { authorization: `Bearer ${bridge.token}` };
  const link = new WebSocket(`${bridge.url}/link/socket`, { headers });
  let repairs = [];
  link.onmessage = ({ data }) => {
    const { type, items } = JSON.parse(data);
    if (type === 'repairs') repairs = items.map(({ id }) => id);
  };
  await expect.poll(() => repairs).toContain('token_storage');
  await bridge.post('/v1/checkup/token_storage/fix');
  await expect.poll(() => repairs).toEqual([]);
  link.close();
});

test('a damaged log is never fixed, only acknowledged', async () => {
  writeFileSync(newestFile(), readFileSync(newestFile(), 'utf8').replace(/.*\n$/, ''));
  expect(await audit(['--fix'])).toEqual([1, 'audit_log']);
  expect((await bridge.request('POST', '/v1/checkup/audit_log/fix')).status).toBe(409);
  expect(await audit(['--acknowledge'])).toEqual([0]);
  await bridge.patch('/v1/settings', { guardian: 'off' });
  expect(await failing()).toEqual([]);
});

test('no command runs while the log cannot be written', async () => {
  const chat = await bridge.newChat({ model: 'gpt-5.5' });
  renameSync(folder, `${folder}.away`);
  writeFileSync(folder, '');
  model.when('Touch', [exec('touch made')], [say('Done')]);
  await bridge.runTurn(chat, 'Touch');
  rmSync(folder);
  renameSync(`${folder}.away`, folder);
  expect(existsSync(join(chat.workspace, 'made'))).toBe(false);
  expect(await bridge.items(chat)).toContainEqual(expect.objectContaining({ code: 'audit_unavailable' }));
  await bridge.patch('/v1/settings', { guardian: 'off' });
});

test('a changed configuration fails; a hot backup that is ahead of its head restores without alarm', async () => {
  appendFileSync(join(bridge.data, 'codex/config.toml'), '# changed\n');
  expect(await failing()).toEqual(['configuration']);
  await runHook(bridge, 'backup_pre');
  await bridge.patch('/v1/settings', { guardian: 'off' });
  await restoreBackup(bridge, copyFiles(bridge));
  await bridge.patch('/v1/settings', { guardian: 'off' });
  expect(await failing()).toEqual([]);
  await bridge.kill();
  expect(await audit()).toEqual([0]);
});
