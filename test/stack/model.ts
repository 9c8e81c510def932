// A scripted stand-in for OpenAI's service, on loopback. Real Codex signs in to it and takes its replies.
//
//   const model = await startModel();
//   model.queue.push([exec('ls')], [say('Done')]);         // one reply per model request, whoever asks
//   model.when('List them', [exec('ls')], [say('Done')]);  // only for a prompt that contains this text
//   model.requestsFor('List them').at(-1).outputs;         // what the model saw of the command
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { type HttpReply, ScriptedAccount } from './model-account.ts';
import { isGuardianRequest, ScriptedGuardian } from './model-guardian.ts';
import { PAINTING } from './model-media.ts';
import { type ModelRequest, parseModelRequest } from './model-request.ts';
import { compaction, framed, type Step, say } from './model-steps.ts';

export * from './model-steps.ts';

/** Steps to stream, or an HTTP failure. */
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

  readonly #responders: { match: Match; next: () => Reply | undefined }[] = [];
  readonly #server = createServer((request, response) => {
    this.#serve(request, response).catch((error) => {
      // Codex hangs up on a turn that is stopped. Anything else is a fault in the script.
      if (error.code !== 'ERR_STREAM_PREMATURE_CLOSE' && error.code !== 'ECONNRESET') console.error(error);
      response.destroy();
    });
  });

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
    await closed;
  }

  #replyFor(request: ModelRequest): Reply {
    for (const { match, next } of this.#responders) {
      const reply = matches(match, request) && next();
      if (reply) return reply;
    }
    return this.queue.shift() ?? this.fallback;
  }

  async #answer(incoming: IncomingMessage): Promise<Answer> {
    const route = `${incoming.method} ${new URL(incoming.url ?? '/', this.url).pathname}`;
    const body = await text(incoming);
    if (route.endsWith('/images/generations'))
      return { status: 200, body: { created: 0, data: [{ b64_json: PAINTING }] } };
    if (route !== 'POST /v1/responses') {
      this.accountRequests.push(route);
      return this.account.answer(route, this.url);
    }
    const request = parseModelRequest(incoming.headers, body);
    if (request.body.input.at(-1)?.type === 'compaction_trigger') {
      this.compactions.push(request);
      return [compaction()];
    }
    if (isGuardianRequest(request)) return this.guardian.answer(request);
    this.requests.push(request);
    const reply = this.#replyFor(request);
    return typeof reply === 'function' ? reply(request) : reply;
  }

  async #serve(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const answer = await this.#answer(incoming);
    if (Array.isArray(answer)) {
      response.writeHead(200, { 'content-type': 'text/event-stream' });
      await pipeline(serverSentEvents(answer), response);
    } else {
      response.writeHead(answer.status, { 'content-type': 'application/json', ...answer.headers });
      response.end(JSON.stringify(answer.body ?? {}));
    }
  }
}

export async function startModel(): Promise<ScriptedModel> {
  const model = new ScriptedModel();
  await model.listen();
  return model;
}
