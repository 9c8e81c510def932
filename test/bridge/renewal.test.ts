// A refresh token is good once, so a renewal whose answer is lost ends the sign-in.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, expect, test, vi } from 'vitest';
import { until } from '../../dev/stack/wait.ts';
import { bridgeForFile } from '../stack/fixture.ts';
import { findProcess, isRunning } from '../stack/processes.ts';

const { model, bridge } = await bridgeForFile();

const signInFile = join(bridge.data, 'codex/auth.json');
const savedToken = () => JSON.parse(readFileSync(signInFile, 'utf8')).tokens.refresh_token;
const newestToken = () => model.tokens.issued.at(-1).refresh_token;
const codexPid = () => findProcess(bridge.pid, 'codex', 'app-server');

afterEach(async () => {
  model.tokens.beforeAnswer = undefined;
  vi.restoreAllMocks();
  await bridge.signIn();
});

/** Starts a turn with an expired token, and waits until OpenAI has spent the refresh token. */
async function heldRenewal() {
  const [reached, released] = [Promise.withResolvers(), Promise.withResolvers()];
  model.tokens.beforeAnswer = () => {
    reached.resolve();
    return released.promise;
  };
  model.tokens.expire();
  const turn = await bridge.send(await bridge.newChat(), 'With an expired token');
  await reached.promise;
  return { turn, release: released.resolve };
}

async function abandonedRenewal() {
  const { turn, release } = await heldRenewal();
  await bridge.post(`/v1/turns/${turn.id}/stop`);
  await bridge.waitForTurn(turn);
  return release;
}

async function expectRenewable() {
  model.tokens.expire();
  await bridge.waitForHealth('ready');
  expect(await bridge.runTurn(await bridge.newChat(), 'Renew again')).toMatchObject({ status: 'completed' });
}

test('the sign-in lasts when chats meet an expired token together and OpenAI is slow to renew it', async () => {
  model.tokens.beforeAnswer = () => sleep(300);
  for (const round of [1, 2, 3, 4]) {
    const chats = [await bridge.newChat(), await bridge.newChat(), await bridge.newChat()];
    model.tokens.expire();
    const turns = await Promise.all(chats.map((chat) => bridge.runTurn(chat, `Round ${round}`)));
    expect(turns.map(({ status }) => status)).toEqual(['completed', 'completed', 'completed']);
  }
  await expectRenewable();
});

test('it outlives a Stop during its renewal', async () => {
  const release = await abandonedRenewal();
  release();
  await expectRenewable();
});

test('it outlives a Codex that dies during its renewal', async () => {
  const { turn, release } = await heldRenewal();
  const pid = codexPid();
  process.kill(pid, 'SIGKILL');
  await bridge.waitForTurn(turn);
  await until('another Codex', () => codexPid() !== pid && codexPid());
  release();
  await expectRenewable();
});

test('a Bridge that is stopped during a renewal saves it first', async () => {
  const { release } = await heldRenewal();
  const pid = codexPid();
  const exited = bridge.kill('SIGTERM');
  await until('Codex to end', () => !isRunning(pid));
  release();
  expect(await exited).toBe(0);
  const saved = savedToken();
  await bridge.restart();
  expect(saved).toBe(newestToken());
  await expectRenewable();
});

test('signing out revokes the tokens of a renewal that Codex hung up on, and is final', async () => {
  const release = await abandonedRenewal();
  const issued = model.tokens.issued.length;
  setTimeout(release, 500);
  await bridge.post('/v1/account/logout');
  const { access_token } = await until('the renewal', () => model.tokens.issued[issued]);
  expect(model.tokens.check({ authorization: `Bearer ${access_token}` })?.body.error.code).toBe('token_revoked');
  await bridge.restart();
  expect(existsSync(signInFile)).toBe(false);
  expect((await bridge.waitForAccount()).status).toBe('signed_out');
});

test('a renewal that gets no answer costs the turn, but not the sign-in', async () => {
  vi.spyOn(model.tokens, 'exchange').mockRejectedValue(Object.assign(new Error('Cut'), { code: 'ECONNRESET' }));
  model.tokens.expire();
  const turn = await bridge.runTurn(await bridge.newChat(), 'While OpenAI is away');
  expect(turn).toMatchObject({ status: 'failed', error: { code: 'provider_unreachable' } });
  expect(bridge.log).toMatch(/ECONNRESET.*renew the sign-in/);
  expect((await bridge.waitForAccount()).status).toBe('signed_in');
  vi.restoreAllMocks();
  await expectRenewable();
});
