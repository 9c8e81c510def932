// The reference MCP server, and fronts that put it on the test network.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import * as http from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterAll } from 'vitest';
import type { BridgeOptions } from '../../dev/stack/bridge.ts';
import { stateFolder, stopWith } from '../../dev/stack/parts.ts';
import { bridgeForFile } from './fixture.ts';
import { type HostOptions, type Network, startNetwork } from './network.ts';

const EVERYTHING = join(
  import.meta.dirname,
  '../../node_modules/@modelcontextprotocol/server-everything/dist/index.js',
);

export interface SeenRequest {
  method: string;
  /** With its query. */
  path: string;
  headers: http.IncomingHttpHeaders;
  body: string;
}

/** Answers a request and gives true, or leaves it to whoever is next. */
export type Interceptor = (request: SeenRequest, response: http.ServerResponse) => unknown;

export interface FrontOptions extends HostOptions {
  /** Headers, in lower case, without which the answer is 401. */
  require?: Record<string, string>;
  intercept?: Interceptor | undefined;
}

/** Serves `url` through `answer`, and records each request. */
export async function serveRecorded(network: Network, url: string, answer: Interceptor, options?: HostOptions) {
  const requests: SeenRequest[] = [];
  const record: http.RequestListener = async (incoming, response) => {
    const { method = '', url: path = '', headers } = incoming;
    const request = { method, path, headers, body: await text(incoming).catch(() => '') };
    requests.push(request);
    if (!(await answer(request, response))) response.writeHead(404).end();
  };
  return { url, requests, ...(await network.serve(url, record, options)) };
}

/** Passes a request on, and streams the answer back. */
export function passOn(
  target: http.RequestOptions,
  { method, headers, body }: SeenRequest,
  response: http.ServerResponse,
) {
  const onward = http.request({ method, headers, ...target }, (answer) => {
    response.writeHead(answer.statusCode ?? 502, answer.headers).flushHeaders();
    answer.on('error', () => response.destroy()).pipe(response);
  });
  response.once('close', () => response.writableFinished || onward.destroy());
  return onward.on('error', () => response.destroy()).end(body);
}

/** Runs `@modelcontextprotocol/server-everything`, on a Unix socket that only its fronts use. */
export async function startEverything(network: Network) {
  const parts = new AsyncDisposableStack();
  const socketPath = join(stateFolder(parts), 'everything');
  const child = spawn(process.execPath, [EVERYTHING, 'streamableHttp'], {
    env: { PORT: socketPath },
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  parts.defer(() => void child.kill('SIGKILL'));
  await once(child.stderr, 'data');
  child.stderr.resume();
  return {
    stop: () => parts.disposeAsync(),
    /** Hosts it at `url`. The front's `require` and `intercept` may be changed later. */
    async host(url: string, options: FrontOptions = {}) {
      const front = {
        require: options.require ?? {},
        intercept: options.intercept,
      };
      const answer: Interceptor = async (request, response) => {
        if (await front.intercept?.(request, response)) return true;
        const admitted = Object.entries(front.require).every(([name, value]) => request.headers[name] === value);
        if (!admitted) return response.writeHead(401).end();
        return url.endsWith(request.path) && passOn({ socketPath, path: '/mcp' }, request, response);
      };
      return Object.assign(front, await serveRecorded(network, url, answer, options));
    },
  };
}

/** Like `bridgeForFile`, with the Bridge inside a test network and both MCP options on. */
export async function networkForFile(options: Partial<BridgeOptions> = {}) {
  const parts = new AsyncDisposableStack();
  afterAll(() => parts.disposeAsync());
  const network = stopWith(parts, await startNetwork());
  const { host } = stopWith(parts, await startEverything(network));
  const args = ['--enable-mcp', '--enable-local-mcp'];
  return { network, host, ...(await bridgeForFile({ args, ...options, network })) };
}
