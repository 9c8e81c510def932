// What the tests of the MCP relay share.
import type { ServerResponse } from 'node:http';
import type { McpServer, McpToolUse, NewMcpServer } from '../../bridge/src/contract/mcp.ts';
import type { BridgeClient } from '../../dev/stack/bridge-client.ts';
import type { Interceptor, SeenRequest } from './network-mcp.ts';

/** Adds a server as the panel does: a preview first, whose addresses are acknowledged. */
export async function addServer(bridge: BridgeClient, server: NewMcpServer): Promise<McpServer> {
  const { addresses } = await bridge.post('/v1/mcp/preview', { url: server.url, reach: server.reach });
  return bridge.post('/v1/mcp/servers', { ...server, acknowledged_addresses: addresses });
}

export function pickTools(bridge: BridgeClient, server: McpServer, uses: Record<string, McpToolUse>) {
  const tools = server.tools
    .filter(({ name }) => uses[name])
    .map(({ name, hash }) => ({ name, hash, use: uses[name] }));
  return bridge.patch<McpServer>(`/v1/mcp/servers/${server.id}`, { tools });
}

export const messageOf = ({ body }: SeenRequest) => JSON.parse(body || '{}');

export const callsIn = (requests: SeenRequest[]) => requests.filter((each) => messageOf(each).method === 'tools/call');

/** Takes over one MCP method at a front. `frame` makes the JSON-RPC answer from a `result` or an `error`. */
export const onMethod =
  (method: string, answer: (response: ServerResponse, frame: (outcome: object) => string) => unknown): Interceptor =>
  (request, response) => {
    const { id, ...message } = messageOf(request);
    if (message.method !== method) return false;
    answer(response, (outcome) => JSON.stringify({ jsonrpc: '2.0', id, ...outcome }));
    return true;
  };

export const answering = (method: string, outcome: object) =>
  onMethod(method, (response, frame) =>
    response.writeHead(200, { 'content-type': 'application/json' }).end(frame(outcome)),
  );
