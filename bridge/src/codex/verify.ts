import * as z from 'zod';
import { proveSandbox, sandboxUnavailable } from '../sandbox/proof.ts';
import type { Paths } from '../settings/paths.ts';
import type { CodexSetting } from './configuration.ts';
import { CodexError, type Connection } from './connection.ts';
import { policyNotLoaded, refuseSettings, verifySavedPolicy } from './policy.ts';
import { refusedDefaults, refusedRequirements } from './policy-rules.ts';
import type { Result } from './protocol.ts';

/** Generous, since a busy Raspberry Pi takes seconds to start a sandbox. */
const COMMAND_TIMEOUT_MS = 60_000;

const NativeServers = z
  .record(z.string(), z.object({ url: z.string().nullish(), enabled: z.boolean().default(true) }))
  .default({});
const PluginsOff = z.object({ plugins: z.literal(false) });

function explain(error: unknown): never {
  throw error instanceof CodexError ? (policyNotLoaded(error.message) ?? sandboxUnavailable(error.message)) : error;
}

/** Throws unless this Codex process confines commands and puts every tool call to the gate. */
export async function verifyCodex(codex: Connection, paths: Paths, setting: CodexSetting): Promise<void> {
  await verifyConfiguration(codex, paths, setting);
  await proveSandbox({
    paths,
    openPort: Number(new URL(setting.gateOrigin).port),
    appArmor: !!setting.appStart,
    run: (command, cwd, permissionProfile) =>
      codex.request('command/exec', { command, cwd, permissionProfile, timeoutMs: COMMAND_TIMEOUT_MS }),
  }).catch(explain);
}

/** Throws unless the hooks, profiles, features and servers that a new thread would get are the Bridge's. */
export async function verifyConfiguration(codex: Connection, paths: Paths, setting: CodexSetting): Promise<void> {
  const [{ requirements }, hooks, { config, layers }] = await Promise.all([
    codex.request('configRequirements/read', undefined),
    codex.request('hooks/list', { cwds: [paths.proof] }),
    codex.request('config/read', { includeLayers: true }),
  ]).catch(explain);
  // Not earlier: Codex has fetched its policy by the time it answers.
  verifySavedPolicy(paths);
  const defaults = (layers ?? []).filter(({ name }) => name.type === 'enterpriseManaged');
  refuseSettings(defaults.flatMap((layer) => refusedDefaults(layer.config)));
  verifyHooks(requirements, hooks);
  verifyMcpServers(config, setting.gateOrigin);
  const [feature] = refusedRequirements({ features: requirements?.featureRequirements ?? {} });
  if (feature) throw sandboxUnavailable(`Codex's requirements must not set ${feature}.`);
}

/** Tables merge across Codex's layers of configuration, so writing its own file afresh proves nothing. */
function verifyMcpServers(config: Result<'config/read'>['config'], gateOrigin: string): void {
  const enabled = Object.entries(NativeServers.parse(config.mcp_servers)).filter(([, server]) => server.enabled);
  const isOwn = ([name, { url }]: (typeof enabled)[number]) =>
    ['gate', 'tools'].includes(name) && url === `${gateOrigin}/${name}`;
  if (enabled.length !== 2 || !enabled.every(isOwn)) {
    throw sandboxUnavailable("Codex's configuration must name the Bridge's own two MCP servers, and no other.");
  }
  if (!PluginsOff.safeParse(config.features).success)
    throw sandboxUnavailable("Codex's own plugin loader must be off.");
}

function verifyHooks(
  requirements: Result<'configRequirements/read'>['requirements'],
  listed: Result<'hooks/list'>,
): void {
  if (!requirements?.allowedApprovalPolicies?.includes('never') || !requirements.allowManagedHooksOnly) {
    throw sandboxUnavailable('Codex did not load its requirements.');
  }
  const active = listed.data.flatMap(({ hooks }) => hooks).filter((hook) => hook.enabled && hook.isManaged);
  for (const event of ['PreToolUse', 'PostToolUse'] as const) {
    const failsClosed = requirements.hooks?.[event].some(
      ({ matcher, hooks }) =>
        !matcher &&
        hooks.some((hook) => hook.type === 'mcp_tool' && hook.server === 'gate' && hook.onFailure === 'block'),
    );
    if (!failsClosed || !active.some((hook) => hook.eventName.toLowerCase() === event.toLowerCase())) {
      throw sandboxUnavailable(`Codex did not load its ${event} hook.`);
    }
  }
  if (active.length > 2) throw sandboxUnavailable("Codex loaded a hook that is not the Bridge's.");
}
