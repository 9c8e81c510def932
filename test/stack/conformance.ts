// Runs `@modelcontextprotocol/conformance`. Its servers are plain HTTP on localhost, which the Bridge refuses, so each
// gets a public HTTPS front on the test network. The front only swaps the two names.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { globSync, readFileSync } from 'node:fs';
import { request } from 'node:http';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { stateFolder } from '../../dev/stack/parts.ts';
import { until } from '../../dev/stack/wait.ts';
import type { Network } from './network.ts';
import { type Interceptor, serveRecorded } from './network-mcp.ts';

const PROGRAM = join(import.meta.dirname, '../../node_modules/@modelcontextprotocol/conformance/dist/index.js');
const CLIENT = join(import.meta.dirname, 'conformance-client.sh');
const [LOCAL, PUBLIC] = ['http://localhost', 'https://conformance.example.com'];
const ADDRESS = '93.184.215.1';
/** A scenario waits while all the earlier ones are played. */
const PATIENCE_MS = '3600000';

export interface Scenario {
  url: string;
  context: { client_id?: string; client_secret?: string } | null;
}

interface Check {
  status: 'SUCCESS' | 'FAILURE' | 'WARNING' | 'INFO';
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

/** One process holds every scenario, since starting the program costs more than playing one. */
export async function clientScenarios(network: Network, parts: AsyncDisposableStack) {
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

  const waiting = new Map<string, Scenario & { client: Socket }>();
  const control = createServer((client) => {
    parts.defer(() => void client.destroy());
    createInterface(client).once('line', (line) => {
      const { name, ...scenario } = JSON.parse(line);
      waiting.set(name, { ...scenario, client });
    });
  }).listen(0, '127.0.0.1');
  await once(control, 'listening');
  const results = stateFolder(parts);
  const command = `bash "${CLIENT}" ${(control.address() as AddressInfo).port}`;
  const options = ['--suite', 'all', '--command', command, '--timeout', PATIENCE_MS, '--output-dir', results];
  const program = spawn(process.execPath, [PROGRAM, 'client', ...options], { stdio: 'ignore' });
  parts.defer(() => void control.close());
  parts.defer(() => void program.kill('SIGKILL'));

  /** `play` does the client's part, once for each name. Gives the scenario's checks. */
  return async (name: string, play: (scenario: Scenario) => Promise<void>): Promise<Check[]> => {
    const { url, context, client } = await until(`the scenario ${name}`, () => waiting.get(name));
    await play({ url: await toPublic(url), context }).finally(() => client.end());
    // It is written after the checks.
    const last = await until('the results', () => globSync(`${name}-[0-9]*/stdout.txt`, { cwd: results })[0]);
    return JSON.parse(readFileSync(join(results, dirname(last), 'checks.json'), 'utf8'));
  };
}
