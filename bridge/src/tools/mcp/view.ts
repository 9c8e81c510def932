// What an administrator may see of a server: no credential, and of its URL only the origin.
import type { Problem } from '../../contract/common.ts';
import type { McpHealth, McpServer } from '../../contract/mcp.ts';
import type { Destination } from '../../net/rules.ts';
import { isActive, type SavedServer } from './registry.ts';

const LOCAL: Problem = {
  code: 'local_network',
  message: 'This server is inside your network. Through its tools, Codex can reach whatever the server can.',
};
const PLAIN_HTTP: Problem = {
  code: 'plain_http',
  message:
    'This address is not encrypted. Others on your network can read everything that is sent, ' +
    'including a token or any secret in the address.',
};

export function warningsOf({ kind, url }: Destination): Problem[] {
  return [...(kind === 'local' ? [LOCAL] : []), ...(url.startsWith('http:') ? [PLAIN_HTTP] : [])];
}

export function viewOf(server: SavedServer, health: McpHealth): McpServer {
  const { id, name, policy_name, destination, created_at } = server;
  return {
    id,
    name,
    policy_name,
    origin: new URL(destination.url).origin,
    reach: destination.kind,
    addresses: destination.kind === 'local' ? destination.addresses : [],
    credential: server.credential.kind,
    paused: !isActive(server),
    health,
    warnings: warningsOf(destination),
    tools: server.tools
      .filter(({ listed }) => listed)
      .map(({ definition, listed, ...tool }) => ({ ...tool, ...definition })),
    created_at,
  };
}
