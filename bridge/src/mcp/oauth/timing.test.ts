// What depends on the clock, or on the order of events. The provider's answers are scripted here.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { FetchLike } from '@modelcontextprotocol/client';
import { expect, onTestFinished, test, vi } from 'vitest';
import { fetchPublic } from '../../net/fetch-public.ts';
import { AddressRules } from '../../net/rules.ts';
import { Registry } from '../registry.ts';
import { SignIns } from './sign-ins.ts';
import { Tokens } from './tokens.ts';

vi.mock('../../net/fetch-public.ts');

const ORIGIN = 'https://mcp.example.com';
const ACTOR = { id: null, name: null, attended: true };
const rules = new AddressRules(
  () => [],
  async () => ['93.184.216.34'],
);
const provider = { url: `${ORIGIN}/`, clientInformation: { client_id: 'mine' }, clientEntered: true };
const granting = (access_token: string) => Response.json({ access_token, token_type: 'Bearer', refresh_token: 'next' });

function signedIn() {
  const data = mkdtempSync(join(tmpdir(), 'oauth-'));
  onTestFinished(() => rmSync(data, { recursive: true }));
  const registry = new Registry(data);
  registry.add({
    ...{ id: 'a', name: 'A', policy_name: 'mcp_a', paused: false, held: false, tools: [], created_at: '' },
    destination: { kind: 'public', url: ORIGIN, addresses: [] },
    credential: { kind: 'oauth' },
    oauth: { provider, tokens: { access: 'old', refresh: 'first' } },
  });
  const renewal = Promise.withResolvers<Response>();
  const asked = vi.mocked(fetchPublic).mockReset().mockReturnValue(renewal.promise);
  const sent: unknown[] = [];
  const server: FetchLike = async (_url, init) => {
    sent.push(new Headers(init?.headers).get('authorization'));
    return new Response(null, { status: sent.at(-1) === 'Bearer new' ? 200 : 401 });
  };
  const fetch = new Tokens(registry, rules).authorise('a', server);
  const request = () =>
    fetch(ORIGIN).then(
      ({ status }) => status,
      ({ code }) => code,
    );
  return { registry, renewal, asked, sent, request };
}

test('requests that are turned away together share one renewal', async () => {
  const { renewal, asked, request } = signedIn();
  const statuses = Promise.all([request(), request(), request()]);
  await expect.poll(() => asked).toHaveBeenCalled();
  renewal.resolve(granting('new'));
  expect(await statuses).toEqual([200, 200, 200]);
  expect(asked).toHaveBeenCalledOnce();
});

test('a renewed token that is turned away too is the last', async () => {
  const { renewal, sent, request } = signedIn();
  renewal.resolve(granting('no-better'));
  expect([await request(), sent]).toEqual(['mcp_needs_sign_in', ['Bearer old', 'Bearer no-better']]);
});

test('a renewal does not bring back a credential that was removed meanwhile', async () => {
  const { registry, renewal, asked, sent, request } = signedIn();
  const outcome = request();
  await expect.poll(() => asked).toHaveBeenCalled();
  registry.update('a', { oauth: undefined });
  renewal.resolve(granting('new'));
  expect([await outcome, sent, registry.get('a').oauth]).toEqual(['mcp_needs_sign_in', ['Bearer old'], undefined]);
});

test('a token that could break a header is not kept', async () => {
  const { registry, renewal, request } = signedIn();
  renewal.resolve(granting('new\r\ncookie: 1'));
  expect([await request(), registry.get('a').oauth?.tokens?.access]).toEqual(['oauth_failed', 'old']);
});

test('a sign-in can be finished for ten minutes', async () => {
  const { registry, asked } = signedIn();
  asked.mockImplementation(async (_rules, url) =>
    String(url).endsWith('/token') ? granting('new') : new Response(null, { status: 404 }),
  );
  const signIns = new SignIns({ registry, rules, relay: { disconnect() {} }, audit: { record() {} } });
  onTestFinished(() => void vi.useRealTimers());
  async function finishAfter(minutes: number) {
    const { url } = await signIns.begin('a', { redirect_uri: 'http://homeassistant.local:8123/codex/extensions' });
    vi.setSystemTime(Date.now() + minutes * 60_000);
    return signIns.finish({ state: new URL(url).searchParams.get('state') ?? '', code: 'code' }, ACTOR);
  }
  await expect(finishAfter(11)).rejects.toMatchObject({ code: 'oauth_expired' });
  expect(await finishAfter(9)).toBe('a');
});
