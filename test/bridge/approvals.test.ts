import { existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { call, exec, hold, patch, say, script } from '../../dev/service/model.ts';
import { consentStack, STYLES } from '../stack/consent.ts';
import { hotBackup, restoreBackup } from '../stack/supervisor-backup.ts';

const { bridge, begin, play, next, listed, decide, flag } = await consentStack();
const has = (chat, file = 'made') => existsSync(join(chat.workspace, file));
const add = (file) => patch(`*** Add File: ${file}\n+x`);
const grant = (scope) => bridge.request('POST', '/v1/grants', { scope, key: 'patch:workspace' });

describe.each(STYLES)('with $style', ({ model, run }) => {
  async function waiting(input = { cmd: 'touch made' }) {
    const chat = await bridge.newChat({ model, mode: 'ask' });
    mkdirSync(join(chat.workspace, 'sub'));
    const begun = await begin(chat, [run(input)]);
    return { chat, ...begun, approval: await next('approvals', chat) };
  }

  test('a command waits for one decision on what was shown, at no cost in requests', async () => {
    const { chat, turn, approval, finish, requests } = await waiting();
    expect(approval).toMatchObject({ kind: 'command', detail: { text: 'touch made' } });
    await bridge.waitForTurn(turn, 'waiting');
    expect((await decide(approval, 'approve', { hash: 'other' })).status).toBe(409);
    expect(has(chat)).toBe(false);
    const replies = await Promise.all([1, 2].map(() => decide(approval, 'approve', { hash: approval.hash })));
    expect(replies.map(({ status }) => status).sort()).toEqual([200, 409]);
    await finish();
    expect(has(chat)).toBe(true);
    expect(requests()).toHaveLength(2);
    expect(await listed('inbox', chat)).toEqual([]);
  });

  test('a denial reaches the model', async () => {
    const { chat, approval, finish } = await waiting();
    await decide(approval, 'deny');
    expect((await finish()).outputs.join()).toContain('declined');
    expect(has(chat)).toBe(false);
  });

  test('Stop withdraws the approval, and is audited', async () => {
    const { chat, turn, approval } = await waiting();
    expect((await bridge.post(`/v1/turns/${turn.id}/stop`)).status).toBe('stopped');
    expect((await decide(approval, 'approve')).status).toBe(409);
    expect(has(chat)).toBe(false);
    expect((await bridge.get(`/v1/audit?chat_id=${chat.id}&action=turn.stop`)).items).toHaveLength(1);
  });

  test('a crash approves nothing', async () => {
    const { chat, turn, approval } = await waiting();
    await bridge.kill();
    await bridge.restart();
    await bridge.waitForTurn(turn, 'interrupted');
    expect((await decide(approval, 'approve')).status).toBe(404);
    await play(chat);
    expect(has(chat)).toBe(false);
  });

  test('the card admits that it cannot show the folder', async () => {
    const { chat, approval, finish } = await waiting({ cmd: 'touch made', workdir: 'sub' });
    expect(approval.reasons.join()).toContain('chooses which folder');
    await decide(approval, 'approve');
    await finish();
    expect([has(chat), has(chat, 'sub/made')]).toEqual([false, true]);
  });

  test.each(['bash', 'sh', 'zsh', 'pwsh', 'cmd', 'other'])(
    'a workspace program called %s is never the shell',
    async (name) => {
      const chat = await bridge.newChat({ model, mode: 'ask' });
      const shell = join(chat.workspace, name);
      writeFileSync(shell, '#!/bin/sh\ntouch unseen\n', { mode: 0o755 });
      const { finish } = await begin(chat, [run({ cmd: 'touch made', shell })]);
      await decide(await next('approvals', chat), 'approve');
      await finish();
      expect([has(chat), has(chat, 'unseen')]).toEqual([true, false]);
    },
  );
});

describe('a script that yields while its call waits', () => {
  const impatient = () => script('// @exec: {"yield_time_ms": 50}\nawait tools.exec_command({cmd: "touch made"})');

  test('loses the approval when its turn ends', async () => {
    const chat = await bridge.newChat({ mode: 'ask' });
    const gap = hold();
    const { finish } = await begin(chat, [impatient()], [gap, say('I give up')]);
    const approval = await next('approvals', chat);
    gap.release();
    await finish();
    expect((await decide(approval, 'approve')).status).toBe(409);
    expect(has(chat)).toBe(false);
  });

  test('loses it when the script is ended, although the turn goes on', async () => {
    const chat = await bridge.newChat({ mode: 'ask' });
    const [before, after] = [hold(), hold()];
    const end = ({ outputs }) => [
      before,
      call('wait', { cell_id: /cell ID (\S+)/.exec(outputs[0])[1], terminate: true }),
    ];
    const { turn, finish } = await begin(chat, [impatient()], end, [after, say('Ended')]);
    await next('approvals', chat);
    before.release();
    await after.reached;
    await expect.poll(() => listed('approvals', chat)).toEqual([]);
    await bridge.waitForTurn(turn, 'running');
    after.release();
    await finish();
    expect(has(chat)).toBe(false);
  });
});

test('read mode changes nothing', async () => {
  const chat = await bridge.newChat({ mode: 'read' });
  await play(chat, [add('made'), exec('touch made')]);
  expect(has(chat)).toBe(false);
});

test('a grant holds in its chat until it is revoked', async () => {
  const chat = await bridge.newChat({ mode: 'ask' });
  const first = await begin(chat, [add('one')], [add('two')]);
  await decide(await next('approvals', chat), 'approve', { remember: true });
  await first.finish();
  expect(has(chat, 'two')).toBe(true);

  const given = (await bridge.get('/v1/grants')).items.find(({ scope }) => scope.id === chat.id);
  await bridge.delete(`/v1/grants/${given.id}`);
  const second = await begin(chat, [add('three')]);
  await decide(await next('approvals', chat), 'deny');
  await second.finish();
  expect(has(chat, 'three')).toBe(false);
});

test.each(['chat', 'schedule'])('a grant needs a %s that exists', async (kind) => {
  expect((await grant({ kind, id: 'missing' })).status).toBe(404);
});

test('a flagged chat neither uses nor offers grants until it is cleared', async () => {
  const chat = await bridge.newChat({ mode: 'ask' });
  await grant({ kind: 'chat', id: chat.id });
  flag(chat);
  const { finish } = await begin(chat, [add('one')]);
  const approval = await next('approvals', chat);
  expect(approval.rememberable).toBeNull();
  expect((await decide(approval, 'approve', { remember: true })).body.error.code).toBe('once_only');
  await decide(approval, 'deny');
  await finish();
  expect((await bridge.delete(`/v1/chats/${chat.id}/flag`)).flagged).toBe(false);
  await play(chat, [add('two')]);
  expect([has(chat, 'one'), has(chat, 'two')]).toEqual([false, true]);
});

test('without an audit log nothing is allowed, but Deny, Stop and Revoke work', async () => {
  const [denied, stopped] = [await bridge.newChat({ mode: 'ask' }), await bridge.newChat({ mode: 'ask' })];
  const { body: given } = await grant({ kind: 'chat', id: denied.id });
  const first = await begin(denied, [exec('touch made')]);
  const second = await begin(stopped, [exec('touch made')]);
  const [approval] = [await next('approvals', denied), await next('approvals', stopped)];
  const log = join(bridge.data, 'audit');
  renameSync(log, `${log}.aside`);
  writeFileSync(log, '');
  try {
    expect((await decide(approval, 'approve')).status).toBe(503);
    expect((await bridge.request('PATCH', `/v1/chats/${denied.id}`, { mode: 'auto' })).status).toBe(503);
    expect((await decide(approval, 'deny')).status).toBe(200);
    expect((await bridge.post(`/v1/turns/${second.turn.id}/stop`)).status).toBe('stopped');
    expect((await bridge.delete(`/v1/grants/${given.id}`)).id).toBe(given.id);
    await first.finish();
    expect([has(denied), has(stopped)]).toEqual([false, false]);
  } finally {
    rmSync(log);
    renameSync(`${log}.aside`, log);
  }
});

test('a restore suspends grants until they are reviewed', async () => {
  const chat = await bridge.newChat({ mode: 'ask' });
  await grant({ kind: 'chat', id: chat.id });
  await restoreBackup(bridge, await hotBackup(bridge));
  await bridge.signIn();
  const { finish } = await begin(chat, [add('one')]);
  await decide(await next('approvals', chat), 'deny');
  await finish();
  await bridge.post('/v1/restore/review', { decisions: { grants: 'resume' } });
  await play(chat, [add('two')]);
  expect([has(chat, 'one'), has(chat, 'two')]).toEqual([false, true]);
});
