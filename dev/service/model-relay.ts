// Stands before a scripted service that is someone else's, which may know neither WebSockets nor zstd.
import { once } from 'node:events';
import { createServer, type IncomingMessage, request, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { pipeline } from 'node:stream/promises';
import { readBody } from './model-request.ts';

/** Answers a request itself, or gives nothing to have it relayed. */
type Intercept = (path: string, body: Buffer, response: ServerResponse) => Promise<void> | undefined;

async function relay(target: string, incoming: IncomingMessage, response: ServerResponse, intercept?: Intercept) {
  // Codex then falls back to HTTP at once.
  if (incoming.headers.upgrade) return void response.writeHead(426).end();
  const { host, 'content-encoding': _encoding, 'content-length': _length, ...headers } = incoming.headers;
  const body = await readBody(incoming);
  const intercepted = intercept?.(incoming.url ?? '', body, response);
  if (intercepted) return intercepted;
  const asked = request(`${target}${incoming.url}`, { method: incoming.method, headers, agent: false });
  asked.on('error', () => response.destroy());
  response.on('close', () => asked.destroy());
  asked.setNoDelay();
  const [answer] = await once(asked.end(body), 'response');
  response.writeHead(answer.statusCode, answer.headers).flushHeaders();
  await pipeline(answer, response);
}

export async function startRelay(url: string, intercept?: Intercept) {
  const server = createServer((incoming, response) => {
    relay(url.replace(/\/$/, ''), incoming, response, intercept).catch(() => response.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    async stop() {
      const closed = once(server.close(), 'close');
      server.closeAllConnections();
      await closed;
    },
  };
}
