import { expect, onTestFinished, test, vi } from 'vitest';
import { Feed } from '../events/feed.ts';
import { ChatGptAccount } from './account.ts';

// The rest is tested with real Codex, which cannot be made to wait a quarter of an hour.
test('a device code is withdrawn when it expires, and the next one gets its own time', async () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  let logins = 0;
  const api = {
    listen() {},
    identity: async () => null,
    startLogin: async () => ({ loginId: `login ${++logins}` }),
    cancelLogin: vi.fn(async () => {}),
  };
  const account = new ChatGptAccount(api, new Feed(), {}, () => false);
  await account.refresh();
  await account.startLogin();
  await account.cancelLogin();
  await vi.advanceTimersByTimeAsync(60_000);

  const { login } = await account.startLogin();
  await vi.advanceTimersByTimeAsync(Date.parse(login.expires_at) - Date.now() - 1);
  expect(account.current.status).toBe('signing_in');
  await vi.advanceTimersByTimeAsync(1);
  expect(account.current).toMatchObject({ status: 'signed_out', login: null, problem: { code: 'login_expired' } });
  expect(api.cancelLogin).toHaveBeenLastCalledWith('login 2');
});
