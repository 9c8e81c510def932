import type { IncomingHttpHeaders, IncomingMessage } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { zstdDecompressSync } from 'node:zlib';

type Content = string | { text?: string }[];

export interface InputItem {
  type: string;
  role?: string;
  content?: Content;
  output?: Content;
}

export interface Body extends Record<string, unknown> {
  model: string;
  input: InputItem[];
  client_metadata?: Record<string, string>;
}

/** One request that Codex made to the model. */
export interface ModelRequest {
  /** Over a WebSocket, those that opened it, and those that the request carries as metadata. */
  headers: IncomingHttpHeaders;
  /** With the whole input, even if Codex sent only what was new. */
  body: Body;
  /** The whole body as JSON, for asking whether the model saw something at all. */
  raw: string;
  /** The newest user message. */
  prompt: string;
  /** What the tools have returned since that message, oldest first. */
  outputs: string[];
}

function textOf(content: Content = ''): string {
  return typeof content === 'string' ? content : content.map((part) => part.text ?? '').join('\n');
}

export async function readBody(incoming: IncomingMessage): Promise<Buffer> {
  const sent = await buffer(incoming);
  return incoming.headers['content-encoding'] === 'zstd' ? zstdDecompressSync(sent) : sent;
}

export function parseModelRequest(headers: IncomingHttpHeaders, body: Body): ModelRequest {
  const promptAt = body.input.findLastIndex((item) => item.role === 'user');
  const results = body.input.slice(promptAt + 1).filter((item) => item.type.endsWith('_call_output'));
  return {
    headers,
    body,
    get raw() {
      return JSON.stringify(body);
    },
    prompt: textOf(body.input[promptAt]?.content),
    outputs: results.map((item) => textOf(item.output)),
  };
}
