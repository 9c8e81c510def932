import { existsSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Feed } from '../events/feed.ts';
import { fail, pass, resultOf } from '../feature/check.ts';
import { openDatabase } from '../store/migrate.ts';
import { Checkup, checkupSchema } from './checkup.ts';
import { healthChecks } from './health-checks.ts';
import { staleDataCheck } from './housekeeping-checks.ts';
import { securityChecks } from './security-checks.ts';

const MINUTE = 60_000;
let data = '';
beforeEach(() => {
  data = mkdtempSync(join(tmpdir(), 'checkup-'));
  mkdirSync(join(data, 'codex'), 0o700);
  writeFileSync(join(data, 'token'), 't', { mode: 0o600 });
});
afterEach(() => {
  vi.useRealTimers();
  rmSync(data, { recursive: true });
});

const refuse = () => {
  throw new Error('No.');
};

async function statusOf(id, changes = {}) {
  const parts = {
    data,
    env: {},
    audit: { damage: async () => undefined },
    settings: () => ({ tool_policy: { allow: [], deny: [] }, guardian: 'all' }),
    proveSandbox: async () => {},
    freeMemory: () => 2 ** 32,
    freeDisk: () => 2 ** 32,
    tokenFile: join(data, 'token'),
    health: () => ({ status: 'ready' }),
    account: { current: { status: 'signed_in' }, usage: async () => ({}) },
    alteredFiles: () => [],
    codexVersions: async () => ({ installed: '1', pinned: '1' }),
    ...changes,
  };
  return (await resultOf([...securityChecks(parts), ...healthChecks(parts)].find((check) => check.id === id))).status;
}

test.each([
  ['api_keys', 'fail', { env: { CODEX_API_KEY: 'k' } }],
  ['api_keys', 'warn', { env: { WEATHER_API_KEY: 'k' } }],
  ['audit_log', 'fail', { audit: { writeFailure: 'ENOSPC' } }],
  ['tool_policy', 'fail', { checkNames: refuse }],
  ['guardian', 'warn', { settings: () => ({ guardian: 'off' }) }],
  ['guardian', 'fail', { settings: refuse }],
  ['guardian', 'fail', { guardian: { failuresInARow: 3 } }],
  ['memory', 'fail', { freeMemory: () => 2 ** 20 }],
  ['disk', 'warn', { freeDisk: () => 2 ** 29 }],
  ['disk', 'fail', { freeDisk: () => 2 ** 20 }],
  ['credential_age', 'fail', { tokenFile: '/missing/token' }],
  ['sign_in', 'fail', { account: { current: { problem: { code: 'sign_in_lapsed', message: 'Lapsed.' } } } }],
  ['provider', 'fail', { account: { current: { status: 'signed_in' }, usage: async () => refuse() } }],
  ['process', 'fail', { health: () => ({ status: 'codex_unavailable', cause: { message: 'Gone.' } }) }],
  ['versions', 'fail', { codexVersions: async () => ({ installed: '2', pinned: '1' }) }],
])('%s can %s', async (id, status, changes) => {
  expect(await statusOf(id)).toBe('pass');
  expect(await statusOf(id, changes)).toBe(status);
});

test('an old token warns; a stored API key or a linked sign-in fails', async () => {
  utimesSync(join(data, 'token'), 0, 0);
  expect(await statusOf('credential_age')).toBe('warn');
  const signIn = join(data, 'codex/auth.json');
  writeFileSync(signIn, '{"OPENAI_API_KEY": "k"}', { mode: 0o600 });
  expect(await statusOf('token_storage')).toBe('fail');
  rmSync(signIn);
  symlinkSync('../token', signIn);
  expect(await statusOf('token_storage')).toBe('fail');
});

function selfAudit(db, ...checks) {
  const checkup = new Checkup({ db, feed: new Feed(), audit: { note() {} }, log: console, checks: () => checks });
  const repairs = [];
  checkup.watchRepairs((items) => repairs.push(items.map(({ id }) => id)));
  checkup.start();
  return { checkup, repairs };
}

test('only the scratch of a long-idle chat is cleaned, and an unreadable folder fails', async () => {
  const used = { old: '2000-01-01', recent: new Date().toISOString() };
  for (const id of ['old', 'recent']) mkdirSync(join(data, id));
  symlinkSync('../codex', join(data, 'old/link'));
  const check = staleDataCheck(data, (id) => used[id]);
  await (await check.run()).fix();
  expect(['old', 'recent', 'codex'].map((name) => existsSync(join(data, name)))).toEqual([false, true, true]);
  expect((await resultOf(staleDataCheck(join(data, 'token'), () => undefined))).status).toBe('fail');
});

test('a lasting, fixable failure becomes a repair, outlives a restart and clears itself', async () => {
  vi.useFakeTimers();
  const db = openDatabase(':memory:', [checkupSchema]);
  let finding = fail('Full.');
  const disk = { id: 'disk', run: () => finding };
  const first = selfAudit(db, disk, { id: 'provider', beyondRepair: true, run: () => finding });
  await vi.advanceTimersByTimeAsync(12 * MINUTE);
  expect(first.repairs).toEqual([[]]);
  await vi.advanceTimersByTimeAsync(5 * MINUTE);
  expect(first.repairs).toEqual([[], ['disk']]);
  first.checkup.stop();

  const second = selfAudit(db, disk);
  await vi.advanceTimersByTimeAsync(MINUTE);
  finding = pass('Room.');
  await vi.advanceTimersByTimeAsync(5 * MINUTE);
  expect(second.repairs).toEqual([['disk'], []]);
});

test('an idle Bridge stores one report a day, keeps 30, and runs nothing costly', async () => {
  vi.useFakeTimers();
  let runs = 0;
  const costly = { id: 'sandbox', onRequestOnly: true, run: vi.fn() };
  const { checkup } = selfAudit(openDatabase(':memory:', [checkupSchema]), costly, {
    id: 'a',
    run: () => pass(`${++runs}`),
  });
  await vi.advanceTimersByTimeAsync(3 * 1440 * MINUTE);
  expect([runs, checkup.reports().length]).toEqual([72, 3]);
  await vi.advanceTimersByTimeAsync(30 * 1440 * MINUTE);
  expect(checkup.reports()).toHaveLength(30);
  expect(costly.run).not.toHaveBeenCalled();
});
