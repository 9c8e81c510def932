import { once } from 'node:events';
import { existsSync, mkdtempDisposableSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { openRenewalRelay } from './renewal-relay.ts';

const SAVED = {
  auth_mode: 'chatgpt',
  tokens: { id_token: 'id', access_token: 'a1', refresh_token: 'r1', account_id: 'me' },
};
const issue = (n: number) => [200, JSON.stringify({ access_token: `a${n}`, refresh_token: `r${n}` })];

/** OpenAI gives these statuses and bodies, one to each request. */
async function relayTo(...answers: unknown[][]) {
  const parts = new AsyncDisposableStack();
  onTestFinished(() => parts.disposeAsync());
  const file = join(parts.use(mkdtempDisposableSync(join(tmpdir(), 'renewal-'))).path, 'auth.json');
  const draft = `${file}.0a-1b`;
  for (const path of [file, draft]) writeFileSync(path, JSON.stringify(SAVED));
  const openAi = parts.use(
    createServer((_request, response) => {
      const [status, body] = answers.shift();
      response.writeHead(status).end(body);
    }),
  );
  await once(openAi.listen(0, '127.0.0.1'), 'listening');
  const relay = await openRenewalRelay(`http://127.0.0.1:${openAi.address().port}`, file);
  parts.defer(relay.close);
  async function renew(refresh_token: string, url = relay.url) {
    const reply = await fetch(url, { method: 'POST', body: JSON.stringify({ refresh_token }) });
    return [reply.status, await reply.text()];
  }
  return { relay, renew, file, draft, saved: () => JSON.parse(readFileSync(file, 'utf8')) };
}

test('a refresh token is spent once, however often Codex sends it, and the rest of the sign-in is kept', async () => {
  const { renew, saved } = await relayTo(issue(2), issue(3));
  expect(await Promise.all([renew('r1'), renew('r1')])).toEqual([issue(2), issue(2)]);
  expect(await renew('r1')).toEqual(issue(2));
  const tokens = { id_token: 'id', access_token: 'a2', refresh_token: 'r2', account_id: 'me' };
  await expect.poll(saved).toEqual({ auth_mode: 'chatgpt', tokens, last_refresh: expect.any(String) });
  expect(await renew('r2')).toEqual(issue(3));
});

test('an older answer is never given again, since Codex would save it over the newer', async () => {
  const { renew } = await relayTo(issue(2), issue(3), [401, 'reused']);
  await renew('r1');
  await renew('r2');
  expect(await renew('r1')).toEqual([401, 'reused']);
});

test.each([
  ['a refusal', [401, '{"error":{"code":"refresh_token_expired"}}']],
  ['an outage', [503, 'Down']],
  ['a web page', [200, '<html>']],
  ['no refresh token', [200, '{"access_token":"a1b"}']],
  ['the same refresh token', issue(1)],
])('an answer with %s is passed on, and not remembered', async (_name, answer) => {
  const { relay, renew, saved } = await relayTo(answer, [500, 'Asked again']);
  expect(await renew('r1')).toEqual(answer);
  expect(await renew('r1')).toEqual([500, 'Asked again']);
  await relay.close();
  expect(saved()).toEqual(SAVED);
});

test("a renewal overwrites no other account's sign-in", async () => {
  const { relay, renew, saved } = await relayTo(issue(8));
  expect(await renew('r7')).toEqual(issue(8));
  await relay.close();
  expect(saved()).toEqual(SAVED);
});

test('a renewal brings back no sign-in that was removed', async () => {
  const { relay, renew, file } = await relayTo(issue(2));
  expect(await renew('r1')).toEqual(issue(2));
  rmSync(file);
  await relay.close();
  expect(existsSync(file)).toBe(false);
});

test('once settled, the newest tokens are in the file and are given to nobody', async () => {
  const { relay, renew, saved } = await relayTo(issue(2), [401, 'reused']);
  await renew('r1');
  await relay.settle();
  expect(saved().tokens.refresh_token).toBe('r2');
  expect(await renew('r1')).toEqual([401, 'reused']);
});

test('the port and a spent token are not enough to get the new ones', async () => {
  const { relay, renew } = await relayTo(issue(2));
  await renew('r1');
  expect(await renew('r1', new URL('/oauth/token', relay.url).href)).toEqual([404, '']);
});

test('a draft of the sign-in that a power cut left is removed', async () => {
  const { draft, saved } = await relayTo();
  expect(existsSync(draft)).toBe(false);
  expect(saved()).toEqual(SAVED);
});
