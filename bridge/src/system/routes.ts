import { Capabilities, type Capability, Health, Settings, SettingsPatch } from '../contract/system.ts';
import { actorOf } from '../server/access.ts';
import type { Server, Services } from '../server/services.ts';

const unless = (reason: string | null): Capability => ({ available: reason === null, reason });

export function systemRoutes(server: Server, services: Services): void {
  const { runtime, account, providerTools, settings, catalogue, audit } = services;

  server.get('/live', () => ({ live: true }));

  server.get('/v1/health', { schema: { response: { 200: Health } } }, () => runtime.health);

  server.get('/v1/capabilities', { schema: { response: { 200: Capabilities } } }, async () => {
    const { status, cause } = runtime.health;
    const notReady = status === 'ready' ? null : (cause?.message ?? `Codex is ${status}.`);
    const signedOut = account.current.status === 'signed_in' ? null : 'Sign in with ChatGPT first.';
    const noChat = notReady ?? signedOut;
    const has = noChat ? undefined : await providerTools.read(account.current.plan);
    const ofAccount = (present = false) =>
      unless(present ? null : (noChat ?? 'This ChatGPT account does not have it.'));
    return {
      sign_in: unless(notReady),
      chat: unless(noChat),
      web_search: ofAccount(has?.web_search),
      image_generation: ofAccount(has?.image_generation),
      mcp: unless(services.mcp.unavailable()?.message ?? null),
      local_mcp: unless(services.mcp.localUnavailable()?.message ?? null),
      stdio_mcp: unless((await services.mcp.stdioUnavailable())?.message ?? null),
      browser: unless((await services.browserUnavailable())?.message ?? null),
      host: unless(services.host.access.unavailable?.message ?? null),
    };
  });

  server.get('/v1/settings', { schema: { response: { 200: Settings } } }, () => settings.current);

  server.patch('/v1/settings', { schema: { body: SettingsPatch, response: { 200: Settings } } }, (request) => {
    catalogue.checkNames(request.body.tool_policy, settings.current.tool_policy);
    audit.record({ actor: actorOf(request), action: 'settings.change', subject: JSON.stringify(request.body) });
    return settings.update(request.body);
  });
}
