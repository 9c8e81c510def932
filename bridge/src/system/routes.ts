import type { ChatGptAccount } from '../account/account.ts';
import type { ProviderTools } from '../account/provider-tools.ts';
import type { Audit } from '../audit/audit.ts';
import type { CodexRuntime } from '../codex/runtime.ts';
import { Capabilities, type Capability, Health, Settings, SettingsPatch } from '../contract/system.ts';
import type { Option } from '../feature/feature.ts';
import type { Catalogue } from '../gate/catalogue.ts';
import { actorOf } from '../server/access.ts';
import type { Server } from '../server/server.ts';
import type { SettingsStore } from '../settings/settings.ts';

interface Needs {
  runtime: CodexRuntime;
  account: ChatGptAccount;
  providerTools: ProviderTools;
  settings: SettingsStore;
  catalogue: Catalogue;
  audit: Audit;
  options(): Option[];
}

const unless = (reason: string | null): Capability => ({ available: reason === null, reason });

export function systemRoutes(server: Server, needs: Needs): void {
  const { runtime, account, providerTools, settings, catalogue, audit, options } = needs;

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
    const offered = await Promise.all(
      options().map(async ({ name, unavailable }) => [name, unless((await unavailable())?.message ?? null)]),
    );
    return {
      sign_in: unless(notReady),
      chat: unless(noChat),
      web_search: ofAccount(has?.web_search),
      image_generation: ofAccount(has?.image_generation),
      ...Object.fromEntries(offered),
    } as Capabilities;
  });

  server.get('/v1/settings', { schema: { response: { 200: Settings } } }, () => settings.current);

  server.patch('/v1/settings', { schema: { body: SettingsPatch, response: { 200: Settings } } }, (request) => {
    catalogue.checkNames(request.body.tool_policy, settings.current.tool_policy);
    audit.record({ actor: actorOf(request), action: 'settings.change', subject: JSON.stringify(request.body) });
    return settings.update(request.body);
  });
}
