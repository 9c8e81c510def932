// A scripted stand-in for OpenAI's service, on loopback. Real Codex signs in to it and takes its replies.
//
//   const model = await startModel();
//   model.queue.push([exec('ls')], [say('Done')]);         // one reply per model request, whoever asks
//   model.when('List them', [exec('ls')], [say('Done')]);  // only for a prompt that contains this text
//   model.requestsFor('List them').at(-1).outputs;         // what the model saw of the command
import { hash } from 'node:crypto';
import { once } from 'node:events';
import {
  createServer,
  type IncomingHttpHeaders,
  type IncomingMessage,
  type ServerResponse,
  STATUS_CODES,
} from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Duplex } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { WebSocketServer } from 'ws';
import { type HttpReply, ScriptedAccount } from './model-account.ts';
import { bundledCatalogue, type CatalogueModel } from './model-catalogue.ts';
import { isGuardianRequest, ScriptedGuardian } from './model-guardian.ts';
import { PAINTING } from './model-media.ts';
import { type Body, type ModelRequest, parseModelRequest, readBody } from './model-request.ts';
import { ResponsesSocket } from './model-socket.ts';
import { compaction, framed, type Step, say } from './model-steps.ts';
import { ScriptedTokens } from './model-tokens.ts';
import { usageEvent, usageHeaders } from './model-usage.ts';

export * from './model-steps.ts';

/** Steps to stream, or an HTTP failure, which a WebSocket carries as an error event. */
type Answer = Step[] | HttpReply;
export type Reply = Answer | ((request: ModelRequest) => Answer | Promise<Answer>);

/** Text that the prompt contains, or any test of the request. */
type Match = string | ((request: ModelRequest) => boolean);

const matches = (match: Match, request: ModelRequest) =>
  typeof match === 'string' ? request.prompt.includes(match) : match(request);

async function* serverSentEvents(steps: Step[]) {
  for (const event of framed(steps)) {
    if (typeof event === 'function') await event();
    else yield `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`;
  }
}

export class ScriptedModel {
  url = '';
  readonly account = new ScriptedAccount();
  readonly guardian = new ScriptedGuardian();
  readonly tokens = new ScriptedTokens();
  /** False declines new WebSockets, so that Codex falls back to HTTP. */
  webSockets = true;
  /** Replies for requests that no `when` or `always` claims. */
  readonly queue: Reply[] = [];
  /** The reply when the queue is empty too. */
  fallback: Reply = () => [say('OK')];
  /** Every model request so far. */
  readonly requests: ModelRequest[] = [];
  /** Requests to compact a history, as after a change of model. They are answered without using up a reply. */
  readonly compactions: ModelRequest[] = [];
  /** Every other request so far, as `METHOD /path`. */
  readonly accountRequests: string[] = [];

  /** What Codex asked for and this service lacks. `stop` fails unless it is empty. */
  readonly unknown = new Set<string>();

  #catalogue = { models: [] as CatalogueModel[], etag: '' };
  // Without a shared context, small events go uncompressed and do not wait for zlib's threads.
  readonly #sockets = new WebSocketServer({ noServer: true, perMessageDeflate: { serverNoContextTakeover: true } });
  readonly #responders: { match: Match; next: () => Reply | undefined }[] = [];
  readonly #server = createServer((request, response) => {
    this.#serve(request, response).catch((error) => {
      // Codex hangs up on a turn that is stopped. Anything else is a fault in the script.
      if (error.code !== 'ERR_STREAM_PREMATURE_CLOSE' && error.code !== 'ECONNRESET') console.error(error);
      response.destroy();
    });
  }).on('upgrade', (request, socket, head) => this.#upgrade(request, socket, head));

  /** The models that the account may use. Codex learns of a new list with its next reply. */
  get catalogue(): readonly CatalogueModel[] {
    return this.#catalogue.models;
  }

  set catalogue(models: readonly CatalogueModel[]) {
    this.#catalogue = { models: [...models], etag: `"${hash('sha1', JSON.stringify(models))}"` };
  }

  get openSockets(): number {
    return this.#sockets.clients.size;
  }

  /** Cuts every WebSocket, as a router's restart would. */
  dropSockets(): void {
    for (const socket of this.#sockets.clients) socket.terminate();
  }

  /** Gives these replies, one each, to the next requests that match. The newest registration is asked first. */
  when(match: Match, ...replies: Reply[]): void {
    this.#responders.unshift({ match, next: () => replies.shift() });
  }

  /** Answers every request that matches, until the returned function is called. */
  always(match: Match, reply: Reply): () => void {
    let current: Reply | undefined = reply;
    this.#responders.unshift({ match, next: () => current });
    return () => {
      current = undefined;
    };
  }

  requestsFor(match: Match): ModelRequest[] {
    return this.requests.filter((request) => matches(match, request));
  }

  async listen(): Promise<void> {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
    this.url = `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  async stop(): Promise<void> {
    const closed = once(this.#server.close(), 'close');
    this.#server.closeAllConnections();
    this.dropSockets();
    await closed;
    if (this.unknown.size > 0) throw new Error(`The scripted service lacks ${[...this.unknown].join(', ')}`);
  }

  #replyFor(request: ModelRequest): Reply {
    for (const { match, next } of this.#responders) {
      const reply = matches(match, request) && next();
      if (reply) return reply;
    }
    return this.queue.shift() ?? this.fallback;
  }

  async #respond(headers: IncomingHttpHeaders, body: Body): Promise<Answer> {
    if (!this.catalogue.some(({ slug }) => slug === body.model)) {
      const message = `The model \`${body.model}\` does not exist or you do not have access to it.`;
      return { status: 404, body: { error: { type: 'invalid_request_error', code: 'model_not_found', message } } };
    }
    const request = parseModelRequest(headers, body);
    if (body.input.at(-1)?.type === 'compaction_trigger') {
      this.compactions.push(request);
      return [compaction()];
    }
    if (isGuardianRequest(request)) return this.guardian.answer(request);
    this.requests.push(request);
    const reply = this.#replyFor(request);
    return typeof reply === 'function' ? reply(request) : reply;
  }

  #routeOf({ method, url = '/' }: IncomingMessage): string {
    return `${method} ${new URL(url, this.url).pathname}`;
  }

  async #answer(incoming: IncomingMessage): Promise<Answer> {
    const { headers } = incoming;
    const route = this.#routeOf(incoming);
    const body = String(await readBody(incoming));
    if (route !== 'POST /v1/responses') this.accountRequests.push(route);
    const refusal = / \/(v1|backend-api)\//.test(route) && this.tokens.check(headers);
    if (refusal) return refusal;
    const field = (name: string) =>
      headers['content-type']?.includes('json') ? JSON.parse(body)[name] : new URLSearchParams(body).get(name);
    const ask = () => this.account.answer(route, this.url) ?? this.#lacks(route, headers);
    switch (route) {
      case 'POST /v1/responses':
        return this.#respond(headers, JSON.parse(body));
      case 'POST /v1/images/generations':
      case 'POST /v1/images/edits':
        return { status: 200, body: { created: 0, data: [{ b64_json: PAINTING }] } };
      case 'GET /v1/models':
        return { status: 200, body: { models: this.catalogue }, headers: { etag: this.#catalogue.etag } };
      case 'POST /oauth/token':
        return this.tokens.exchange(field('refresh_token'), ask);
      case 'POST /oauth/revoke':
        this.tokens.revoke(field('token'));
        return ask();
      default:
        return ask();
    }
  }

  #lacks(route: string, headers: IncomingHttpHeaders): HttpReply {
    // A person may follow the demo's sign-in link in a browser.
    if (!headers['sec-fetch-dest']) this.unknown.add(route);
    return { status: 404 };
  }

  async #serve(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const answer = await this.#answer(incoming);
    if (Array.isArray(answer)) {
      const about = { 'x-models-etag': this.#catalogue.etag, ...usageHeaders(this.account) };
      response.writeHead(200, { 'content-type': 'text/event-stream', ...about });
      await pipeline(serverSentEvents(answer), response);
    } else {
      response.writeHead(answer.status, { 'content-type': 'application/json', ...answer.headers });
      response.end(JSON.stringify(answer.body ?? {}));
    }
  }

  #upgrade(incoming: IncomingMessage, stream: Duplex, head: Buffer): void {
    const { headers } = incoming;
    const route = this.#routeOf(incoming);
    const declined: HttpReply | undefined = this.webSockets ? undefined : { status: 426 };
    const refusal =
      route === 'GET /v1/responses' ? (this.tokens.check(headers) ?? declined) : this.#lacks(route, headers);
    if (refusal) {
      const body = JSON.stringify(refusal.body ?? {});
      const start = `HTTP/1.1 ${refusal.status} ${STATUS_CODES[refusal.status]}`;
      stream.on('error', () => {});
      stream.end([start, `content-length: ${body.length}`, '', body].join('\r\n'), () => stream.destroy());
      return;
    }
    this.#sockets.handleUpgrade(incoming, stream, head, (socket) => {
      new ResponsesSocket(socket, {
        answer: (body) => this.#respond({ ...headers, ...body.client_metadata }, body),
        preamble: () => [
          usageEvent(this.account),
          { type: 'codex.response.metadata', headers: { 'x-models-etag': this.#catalogue.etag } },
        ],
        unknown: (what) => this.unknown.add(what),
      });
    });
  }
}

export async function startModel(catalogue = bundledCatalogue()): Promise<ScriptedModel> {
  const model = new ScriptedModel();
  model.catalogue = catalogue;
  await model.listen();
  return model;
}
