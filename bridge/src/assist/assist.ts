import { type AssistEvent, AssistRequest, AssistToolResult } from '../contract/assist.ts';
import type { Problem } from '../contract/common.ts';
import { MAX_DEPTH, withinDepth } from '../contract/json.ts';
import type { Log } from '../contract/log.ts';
import { problemOf, Refusal } from '../contract/refusal.ts';
import { Caps } from './caps.ts';
import { Exchange, type ExchangeParts } from './exchange.ts';

/** For each source by itself, so that a burst of tasks cannot keep a speaker out. */
const MAX_AT_ONCE = 6;

/** Anyone in the house may hear these, and few of them can open the panel. */
const SPOKEN: Record<string, string> = {
  signed_out: 'Codex is signed out of ChatGPT. An administrator can sign in again in the Codex panel.',
  usage_limit: "The ChatGPT plan's usage limit is reached, so Codex cannot answer until it resets.",
  context_full: 'That is too long for Codex. Ask something shorter.',
};

export type AssistParts = ExchangeParts & { log: Log };

/** One socket from the integration. */
export interface AssistSession {
  receive(message: string): void;
  close(): void;
}

function parseRequest(message: string): AssistRequest {
  const { data, error } = AssistRequest.safeParse(withinDepth(jsonIn(message), MAX_DEPTH.request));
  if (data) return data;
  const [issue] = error.issues;
  throw new Refusal(400, 'invalid_request', `${issue?.message} (${issue?.path.join('.') || 'request'}).`);
}

function jsonIn(message: string): unknown {
  try {
    return withinDepth(JSON.parse(message), MAX_DEPTH.answer);
  } catch {
    return undefined;
  }
}

/** Answers Home Assistant's conversation agents and AI Tasks. */
export class Assist {
  readonly #parts: AssistParts;
  readonly #caps = new Caps();
  readonly #running = { assist: 0, ai_task: 0 };

  constructor(parts: AssistParts) {
    this.#parts = parts;
  }

  open(send: (event: AssistEvent) => void): AssistSession {
    let asked = false;
    let exchange: Exchange | undefined;
    const answer = async (message: string) => {
      const request = parseRequest(message);
      const { source } = request;
      if (this.#running[source] >= MAX_AT_ONCE) {
        throw new Refusal(429, 'busy', 'Codex is answering too many requests at once. Try again in a moment.');
      }
      this.#caps.admit(request);
      exchange = new Exchange(this.#parts, request, send);
      this.#running[source]++;
      return exchange.run().finally(() => this.#running[source]--);
    };
    return {
      receive: (message) => {
        if (asked) {
          const { data: result } = AssistToolResult.safeParse(jsonIn(message));
          if (result) exchange?.lent.receive(result);
          else exchange?.stop();
          return;
        }
        asked = true;
        answer(message).then(
          (done) => send({ type: 'done', ...done }),
          (error) => send({ type: 'error', ...this.#explain(error) }),
        );
      },
      close: () => exchange?.stop(),
    };
  }

  #explain(error: unknown): Problem {
    if (!(error instanceof Refusal)) this.#parts.log.error({ err: error }, 'Assist could not answer');
    const { code, message } = problemOf(error);
    if (code === 'signed_out') void this.#parts.account.refresh();
    return { code, message: SPOKEN[code] ?? message };
  }
}
