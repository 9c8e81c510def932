import * as z from 'zod';
import { proveSandbox, sandboxUnavailable } from '../sandbox/proof.ts';
import type { Paths } from '../settings/paths.ts';
import type { CodexSetting } from './configuration.ts';
import { CodexError, type Connection } from './connection.ts';

/** Generous, since a busy Raspberry Pi takes seconds to start a sandbox. */
const COMMAND_TIMEOUT_MS = 60_000;

const NativeServers = z
  .record(z.string(), z.object({ url: z.string().nullish(), enabled: z.boolean().default(true) }))
  .default({});
const PluginsOff = z.object({ plugins: z.literal(false) });

/** Throws unless this Codex process confines commands and puts every tool call to the gate. */
export async function verifyCodex(codex: Connection, paths: Paths, setting: CodexSetting): Promise<void> {
  try {
    await Promise.all([
      verifyHooks(codex, paths.proof),
      verifyMcpServers(codex, setting.gateOrigin),
      proveSandbox({
        paths,
        openPort: Number(new URL(setting.gateOrigin).port),
        appArmor: !!setting.appStart,
        run: (command, cwd, permissionProfile) =>
          codex.request('command/exec', { command, cwd, permissionProfile, timeoutMs: COMMAND_TIMEOUT_MS }),
      }),
    ]);
  } catch (error) {
    throw error instanceof CodexError ? sandboxUnavailable(error.message) : error;
  }
}

/** Tables merge across Codex's layers of configuration, so writing its own file afresh proves nothing. */
async function verifyMcpServers(codex: Connection, gateOrigin: string): Promise<void> {
  const { config } = await codex.request('config/read', {});
  const enabled = Object.entries(NativeServers.parse(config.mcp_servers)).filter(([, server]) => server.enabled);
  const isOwn = ([name, { url }]: (typeof enabled)[number]) =>
    ['gate', 'tools'].includes(name) && url === `${gateOrigin}/${name}`;
  if (enabled.length !== 2 || !enabled.every(isOwn)) {
    throw sandboxUnavailable("Codex's configuration must name the Bridge's own two MCP servers, and no other.");
  }
  if (!PluginsOff.safeParse(config.features).success)
    throw sandboxUnavailable("Codex's own plugin loader must be off.");
}

async function verifyHooks(codex: Connection, cwd: string): Promise<void> {
  const [{ requirements }, listed] = await Promise.all([
    codex.request('configRequirements/read', undefined),
    codex.request('hooks/list', { cwds: [cwd] }),
  ]);
  if (requirements?.allowedApprovalPolicies?.join() !== 'never' || !requirements.allowManagedHooksOnly) {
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
}
