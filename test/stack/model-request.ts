import type { IncomingHttpHeaders } from 'node:http';

type Content = string | { text?: string }[];

interface InputItem {
  type: string;
  role?: string;
  content?: Content;
  output?: Content;
}

interface Body extends Record<string, unknown> {
  model: string;
  input: InputItem[];
}

/** One request that Codex made to the model. */
export interface ModelRequest {
  headers: IncomingHttpHeaders;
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

export function parseModelRequest(headers: IncomingHttpHeaders, raw: string): ModelRequest {
  const body: Body = JSON.parse(raw);
  const promptAt = body.input.findLastIndex((item) => item.role === 'user');
  const results = body.input.slice(promptAt + 1).filter((item) => item.type.endsWith('_call_output'));
  return {
    headers,
    body,
    raw,
    prompt: textOf(body.input[promptAt]?.content),
    outputs: results.map((item) => textOf(item.output)),
  };
}
