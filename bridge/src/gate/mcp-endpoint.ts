import { once } from 'node:events';
import type { IncomingMessage, ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import * as z from 'zod';
import { wellFormedJson } from '../contract/json.ts';
import type { Log } from '../contract/log.ts';

const MAX_REQUEST_BYTES = 32 * 1024 * 1024;
const PROTOCOL_VERSION = '2025-06-18';
const METHOD_NOT_FOUND = -32601;

const Message = z.object({
  id: z.union([z.string(), z.number()]).optional(),
  method: z.string(),
  params: z.unknown().optional(),
});
const CallParams = z.object({ name: z.string(), arguments: z.unknown().optional() });

/** One MCP server that the Bridge offers to Codex. `capability` is the caller's bearer token, as yet unchecked. */
export interface McpService {
  tools(capability: string): { name: string; description: string; inputSchema: object }[];
  /** `closed` aborts when Codex no longer waits for the answer. */
  call(
    capability: string,
    name: string,
    input: unknown,
    closed: AbortSignal,
  ): Promise<{ content: object[]; isError?: boolean }>;
}

/**
 * Listens on loopback. Codex is the only client and needs a few stateless methods, which is too little to justify the
 * memory of an MCP library.
 */
export async function openMcpEndpoint(port: number) {
  const server = process.getBuiltinModule('node:http').createServer();
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return {
    origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    /** Serves each service at `/<name>`. Codex needs the address for its start, but asks only once it has a thread. */
    serve(services: Record<string, McpService>, log: Log) {
      server.on('request', (request, response) => {
        handle(services, request, response).catch((err) => {
          log.error({ err }, 'The gate failed, so a tool call was blocked');
          response.writeHead(500).end();
        });
      });
    },
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}

async function handle(services: Record<string, McpService>, request: IncomingMessage, response: ServerResponse) {
  const { headers, method } = request;
  const closed = new AbortController();
  response.on('close', () => closed.abort());
  const name = request.url?.slice(1) ?? '';
  const service = Object.hasOwn(services, name) ? services[name] : undefined;
  if (!service || headers.origin) return response.writeHead(404).end();
  if (method !== 'POST') return response.writeHead(405).end();
  if (!(Number(headers['content-length']) <= MAX_REQUEST_BYTES)) return response.writeHead(413).end();

  const { data: message } = Message.safeParse(await json(request).catch(() => undefined));
  if (!message) return response.writeHead(400).end();
  if (message.id === undefined) return response.writeHead(202).end();

  const capability = headers.authorization?.replace(/^Bearer /, '') ?? '';
  const result = await answer(service, name, capability, message, closed.signal);
  const outcome = result ? { result } : { error: { code: METHOD_NOT_FOUND, message: 'Method not found' } };
  const body = wellFormedJson({ jsonrpc: '2.0', id: message.id, ...outcome });
  return response.writeHead(200, { 'content-type': 'application/json' }).end(body);
}

async function answer(
  service: McpService,
  name: string,
  capability: string,
  message: z.infer<typeof Message>,
  closed: AbortSignal,
) {
  switch (message.method) {
    case 'initialize':
      return { protocolVersion: PROTOCOL_VERSION, capabilities: { tools: {} }, serverInfo: { name, version: '1' } };
    case 'ping':
      return {};
    case 'tools/list':
      return { tools: service.tools(capability) };
    case 'tools/call': {
      const params = CallParams.parse(message.params);
      return service.call(capability, params.name, params.arguments, closed);
    }
    default:
      return undefined;
  }
}
