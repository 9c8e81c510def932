import { expect, onTestFinished, test } from 'vitest';
import { startModel } from './model.ts';

async function post(url: string, fields: Record<string, string>) {
  const reply = await fetch(url, { method: 'POST', body: new URLSearchParams(fields) });
  return reply.json();
}

test('a route that the service lacks fails whoever stops it', async () => {
  const model = await startModel([]);
  expect((await fetch(`${model.url}/something/new`)).status).toBe(404);
  await expect(model.stop()).rejects.toThrow('GET /something/new');
});

test('a bearer token counts until it expires or is revoked, and a refresh token once', async () => {
  const model = await startModel([]);
  onTestFinished(() => model.stop());
  const renew = (refresh_token: string) => post(`${model.url}/oauth/token`, { refresh_token });
  const statusWith = async (token: string) =>
    (await fetch(`${model.url}/backend-api/wham/usage`, { headers: { authorization: `Bearer ${token}` } })).status;

  const first = await post(`${model.url}/oauth/token`, { code: 'code' });
  expect([await statusWith(first.access_token), await statusWith('made-up')]).toEqual([200, 401]);
  model.tokens.expire();
  const second = await renew(first.refresh_token);
  expect([await statusWith(first.access_token), await statusWith(second.access_token)]).toEqual([401, 200]);
  expect((await renew(first.refresh_token)).error.code).toBe('refresh_token_reused');

  await post(`${model.url}/oauth/revoke`, { token: second.refresh_token });
  expect(await statusWith(second.access_token)).toBe(401);
  expect((await renew(second.refresh_token)).error.code).toBe('refresh_token_invalidated');
});
