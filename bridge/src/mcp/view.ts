// What an administrator may see of a server: no credential, and of its URL only the origin.
import type { Problem } from '../contract/common.ts';
import type { McpHealth, McpPackageUse, McpServer } from '../contract/mcp.ts';
import type { McpPackage } from '../contract/mcp-packages.ts';
import type { Destination } from '../net/rules.ts';
import { reconcile } from './definitions.ts';
import { isActive, type SavedServer, type SavedTool } from './registry.ts';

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
const HOME_ASSISTANT: Problem = {
  code: 'maybe_home_assistant',
  message:
    'If this is Home Assistant itself, its tools can read and control your home whatever you chose for home access, ' +
    'and nothing that they do can be undone from here.',
};
/** Home Assistant's own MCP server answers here. So do some others. */
const HOME_ASSISTANT_PATH = /^\/api\/mcp(\/|$)/;

export function warningsOf({ kind, url }: Destination): Problem[] {
  return [
    ...(kind === 'local' ? [LOCAL] : []),
    ...(url.startsWith('http:') ? [PLAIN_HTTP] : []),
    ...(kind === 'local' && HOME_ASSISTANT_PATH.test(new URL(url).pathname) ? [HOME_ASSISTANT] : []),
  ];
}

export const originOf = ({ destination }: Pick<SavedServer, 'destination'>) =>
  destination.kind === 'package' ? `${destination.name} ${destination.version}` : new URL(destination.url).origin;

const toolViewsOf = (tools: SavedTool[]) =>
  tools.filter(({ listed }) => listed).map(({ definition, listed, ...tool }) => ({ ...tool, ...definition }));

interface Present {
  health: McpHealth;
  bundled: McpPackage[];
  isSwapping: boolean;
}

function packageViewOf(server: SavedServer, { bundled, isSwapping }: Present): McpPackageUse | null {
  const { destination, staged } = server;
  if (destination.kind !== 'package') return null;
  const { name, revision, version, previous } = destination;
  const revisions = bundled.filter((each) => each.name === name);
  const newest = revisions.at(-1);
  return {
    name,
    revision,
    version,
    bundled: revisions.some((each) => each.revision === revision),
    update: newest && newest.revision !== revision ? newest : null,
    rollback: revisions.find((each) => each.revision === previous && each !== newest) ?? null,
    staged: staged ? { ...staged, tools: toolViewsOf(reconcile(server, staged.tools)), waiting: isSwapping } : null,
  };
}

export function viewOf(server: SavedServer, present: Present): McpServer {
  const { id, name, policy_name, destination, created_at } = server;
  return {
    id,
    name,
    policy_name,
    origin: originOf(server),
    reach: destination.kind,
    package: packageViewOf(server, present),
    addresses: destination.kind === 'local' ? destination.addresses : [],
    credential: server.credential.kind,
    paused: !isActive(server),
    health: present.health,
    warnings: destination.kind === 'package' ? [] : warningsOf(destination),
    tools: toolViewsOf(server.tools),
    created_at,
  };
}
