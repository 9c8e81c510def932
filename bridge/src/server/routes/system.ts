import { Capabilities, type Capability, Health, Settings, SettingsPatch } from '../../contract/system.ts';
import type { Server, Services } from '../services.ts';

const unless = (reason: string | null): Capability => ({ available: reason === null, reason });

export function systemRoutes(server: Server, { runtime, account, settings }: Services): void {
  server.get('/live', () => ({ live: true }));

  server.get('/v1/health', { schema: { response: { 200: Health } } }, () => runtime.health);

  server.get('/v1/capabilities', { schema: { response: { 200: Capabilities } } }, () => {
    const { status, cause } = runtime.health;
    const notReady = status === 'ready' ? null : (cause?.message ?? `Codex is ${status}.`);
    const signedOut = account.current.status === 'signed_in' ? null : 'Sign in with ChatGPT first.';
    const absent = unless('This version of Codex Bridge does not have it.');
    return {
      sign_in: unless(notReady),
      chat: unless(notReady ?? signedOut),
      mcp: absent,
      local_mcp: absent,
      stdio_mcp: absent,
      browser: absent,
      host: absent,
    };
  });

  server.get('/v1/settings', { schema: { response: { 200: Settings } } }, () => settings.current);

  server.patch('/v1/settings', { schema: { body: SettingsPatch, response: { 200: Settings } } }, ({ body }) =>
    settings.update(body),
  );
}
