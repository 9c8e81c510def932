// The script that an owner runs on a real installation.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { machine } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterAll, expect, test } from 'vitest';
import { hold, say, viaScript } from '../../dev/service/model.ts';
import { startStack } from '../../dev/stack/stack.ts';

const SCRIPT = join(import.meta.dirname, '../../integration/codex_bridge/verify.sh');
const PROMPT = 'This is a test of your shell';

const { model, bridge, ha, dir, stop } = await startStack({ bridge: { args: ['--enable-mcp', '--enable-stdio-mcp'] } });
afterAll(stop);

function verify(token = ha.adminToken, address = ha.url) {
  const child = spawn('bash', [SCRIPT, address]);
  child.stdin.on('error', () => {}).end(`${token}\n`);
  const ended = Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  return { child, ended: ended.then(([report, complaint, [status]]) => ({ report, complaint, status })) };
}

const chats = async () => (await bridge.get('/v1/chats')).items;

test('a working installation passes, with no secret in the report or the request', async () => {
  await bridge.post('/v1/notes', { text: 'The spare key is under the gnome' });
  model.when(PROMPT, [viaScript('exec_command', { cmd: 'uname -srm' })], [say('Done')]);
  const { report, complaint, status } = await verify().ended;

  expect(report).toMatch(/^WARN +Service +scripted/m);
  for (const check of ['Health', 'Sandbox proof', 'Worker +stdio', 'Command', `Architecture +${machine()}`, 'Clean-up'])
    expect(report).toMatch(new RegExp(`^PASS +${check}`, 'm'));
  expect(report).toMatch(/^SKIP +Worker +browser/m);
  expect(report).toMatch(/^PASS +Turn +completed in [1-9]\d* ms$/m);
  expect({ complaint, status }).toEqual({ complaint: '', status: 0 });
  for (const secret of [ha.adminToken, bridge.token, ha.url, dir, '@']) expect(report).not.toContain(secret);
  expect(JSON.stringify(model.requestsFor(PROMPT))).not.toContain('gnome');
  expect(await chats()).toEqual([]);
});

test.each([
  ['only says that it ran the command', [say('Linux 6.12.0 x86_64')], /^FAIL +Command/m],
  ['refuses', { status: 400 }, /^FAIL +Turn +turn_failed$/m],
])('it fails, and cleans up, when the model %s', async (_, reply, line) => {
  model.when(PROMPT, reply);
  const { report, status } = await verify().ended;

  expect(report).toMatch(line);
  expect(status).toBe(1);
  expect(await chats()).toEqual([]);
});

test('an interruption stops the turn and deletes its chat', async () => {
  const held = hold();
  model.when(PROMPT, [held]);
  const { child, ended } = verify();
  await held.reached;
  const [{ workspace }] = await chats();
  child.kill('SIGINT');

  expect((await ended).status).toBe(130);
  expect(await chats()).toEqual([]);
  expect(existsSync(workspace)).toBe(false);
});

test.each([
  [ha.userToken, ha.url, "must be an administrator's"],
  ['', ha.url, 'not a token'],
  [ha.adminToken, `${ha.url}/lovelace`, 'Usage'],
])('a wrong token or address is explained (%#)', async (token, address, words) => {
  expect(await verify(token, address).ended).toEqual({
    report: '',
    complaint: expect.stringContaining(words),
    status: 2,
  });
});

test('a Bridge that is down fails the first check, with its code', async () => {
  await bridge.kill('SIGTERM');
  expect(await verify().ended).toMatchObject({ report: 'FAIL  Health        bridge_unreachable\n', status: 1 });
});
