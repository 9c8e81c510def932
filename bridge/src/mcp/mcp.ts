import type { Log } from '../contract/log.ts';
import { installationOf, switchedOff } from '../settings/installation.ts';
import { isHttp, Registry } from './registry.ts';
import type { RelayParts } from './start.ts';

export interface McpParts extends RelayParts {
  paths: { data: string };
  log: Log;
}

export type Mcp = Awaited<ReturnType<typeof openMcp>>;

/** Keeps the saved servers whether MCP is on or off, and loads the relay only when it is on. */
export async function openMcp(parts: McpParts, allowed: Record<'mcp' | 'local_mcp' | 'stdio_mcp', boolean>) {
  const registry = new Registry(parts.paths.data, () => parts.feed.publish({ type: 'mcp.changed' }));
  if (registry.damage) parts.log.error({ code: registry.damage.code }, registry.damage.message);
  registry.dropDrafts();
  const installation = installationOf(parts.appStart);
  const off = switchedOff('mcp', installation);
  const noLocal = allowed.local_mcp ? undefined : switchedOff('local_mcp', installation);
  for (const { policy_name } of registry.remove(({ destination }) => !!noLocal && destination.kind === 'local')) {
    parts.audit.note({ actor: 'bridge', action: 'mcp.remove', subject: policy_name, outcome: 'local_mcp_disabled' });
  }
  const noPackages = allowed.stdio_mcp ? undefined : switchedOff('stdio_mcp', installation);
  // So that turning an option on again starts nothing by itself.
  for (const server of allowed.mcp && allowed.stdio_mcp ? [] : registry.list()) {
    if (!isHttp(server)) registry.update(server.id, { paused: true });
  }
  const limits = { noLocal, noPackages };
  const running = allowed.mcp ? await (await import('./start.ts')).startRelay(parts, registry, limits) : undefined;
  const unavailable = () => (running ? registry.damage : off);
  return {
    registry,
    running,
    unavailable,
    localUnavailable: () => unavailable() ?? noLocal,
    stdioUnavailable: async () => unavailable() ?? noPackages ?? (await running?.stdio?.unavailable()),
    /** The running parts. Throws the reason when they cannot be used. */
    use() {
      if (running && !registry.damage) return running;
      throw unavailable();
    },
    revisions() {
      if (running?.revisions && !registry.damage) return running.revisions;
      throw unavailable() ?? noPackages;
    },
  };
}
