// Runs `@modelcontextprotocol/conformance`. Its servers are plain HTTP on localhost, which the Bridge refuses, so each
// gets a public HTTPS front on the test network. The front only swaps the two names.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { createServer, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { json, text } from 'node:stream/consumers';
import { promisify } from 'node:util';
import type { Network } from './network.ts';
import { type Interceptor, serveRecorded } from './network-mcp.ts';

const PROGRAM = join(import.meta.dirname, '../../node_modules/@modelcontextprotocol/conformance/dist/index.js');
const CLIENT = join(import.meta.dirname, 'conformance-client.ts');
const [LOCAL, PUBLIC] = ['http://localhost', 'https://conformance.example.com'];
const ADDRESS = '93.184.215.1';

export interface Scenario {
  url: string;
  context: { client_id?: string; client_secret?: string };
}

export const toLocal = (value: string) =>
  value.replaceAll(PUBLIC, LOCAL).replaceAll(encodeURIComponent(PUBLIC), encodeURIComponent(LOCAL));

/** Gives the report, and throws it if a check failed. */
export async function runConformance(...args: string[]): Promise<string> {
  const { stdout, stderr } = await promisify(execFile)(process.execPath, [PROGRAM, ...args]).catch((error) => {
    throw new Error(error.stdout + error.stderr);
  });
  return stdout + stderr;
}

export function clientScenarios(network: Network) {
  const fronts = new Map<string, Promise<unknown>>();

  async function toPublic(value: string): Promise<string> {
    for (const [, port = ''] of value.matchAll(/http:\/\/localhost:(\d+)/g)) {
      if (!fronts.has(port))
        fronts.set(port, serveRecorded(network, `${PUBLIC}:${port}`, front(port), { address: ADDRESS }));
      await fronts.get(port);
    }
    return value.replaceAll(LOCAL, PUBLIC);
  }

  const front =
    (port: string): Interceptor =>
    async ({ method, path, body, headers: { host, 'content-length': _length, ...headers } }, response) => {
      const onward = request(`${LOCAL}:${port}${path}`, { method, headers, agent: false });
      response.once('close', () => onward.destroy());
      try {
        const [answer] = await once(onward.on('error', () => response.destroy()).end(toLocal(body)), 'response');
        const { 'content-length': _answerLength, ...rest } = answer.headers;
        response.writeHead(answer.statusCode, JSON.parse(await toPublic(JSON.stringify(rest)))).flushHeaders();
        if (rest['content-type'] !== 'text/event-stream') return response.end(await toPublic(await text(answer)));
        return answer.on('error', () => response.destroy()).pipe(response);
      } catch {
        return response.destroy();
      }
    };

  /** `play` does the client's part. Gives the report. */
  return async (name: string, play: (scenario: Scenario) => Promise<void>): Promise<string> => {
    await using control = createServer().listen(0, '127.0.0.1');
    await once(control, 'listening');
    const command = `"${process.execPath}" "${CLIENT}" http://127.0.0.1:${(control.address() as AddressInfo).port}`;
    const played = once(control, 'request').then(async ([incoming, response]) => {
      const { url, context } = (await json(incoming)) as Scenario;
      await play({ url: await toPublic(url), context }).finally(() => response.end());
    });
    const run = runConformance('client', '--scenario', name, '--command', command, '--timeout', '100000');
    return (await Promise.all([run, played]))[0];
  };
}
