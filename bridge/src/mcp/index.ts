import type { Allowed, Feature } from '../feature/feature.ts';
import { MCP_WORDS } from './audit-words.ts';
import { mcpConfigurationCheck, mcpHealthCheck } from './checks.ts';
import type { McpParts } from './mcp.ts';
import { openMcp } from './mcp.ts';
import { mcpRoutes } from './routes.ts';

interface Needs extends McpParts {
  allowed: Allowed;
}

export const mcpFeature: Feature<Needs> = {
  auditWords: MCP_WORDS,
  workerKind: async ({ mcp, stdio_mcp }) =>
    mcp && stdio_mcp ? (await import('../workers/kinds/stdio.ts')).STDIO : undefined,
  async open({ feed, log, audit, paths, houseAddresses, workers, appStart, packagesFolder, allowed }) {
    const mcp = await openMcp({ feed, log, audit, paths, houseAddresses, workers, appStart, packagesFolder }, allowed);
    const { registry, running } = mcp;
    return {
      routes: [(server) => mcpRoutes(server, { feed, mcp })],
      tools: running ? [running.tools] : [],
      holds: [registry.hold],
      checks: [mcpConfigurationCheck(registry), mcpHealthCheck(running?.servers)],
      options: [
        { name: 'mcp', unavailable: mcp.unavailable },
        { name: 'local_mcp', unavailable: mcp.localUnavailable },
        { name: 'stdio_mcp', unavailable: mcp.stdioUnavailable },
      ],
      close: () => running?.close(),
    };
  },
};
