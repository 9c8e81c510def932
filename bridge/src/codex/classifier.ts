import { Refusal } from '../contract/refusal.ts';
import { codexGone } from './connection.ts';
import type { Notification, v2 } from './protocol.ts';
import type { CodexRuntime } from './runtime.ts';
import { problemOfTurn } from './translate-error.ts';

export interface Classification {
  model: string;
  effort: string;
  instructions: string;
  prompt: string;
  /** The JSON Schema of the answer. Codex does not check it, so the caller must. */
  schema: object;
  signal: AbortSignal;
  /** Hears the running total of tokens, also for a request that then fails. */
  onTokens(total: number): void;
}

/** With neither MCP server the thread cannot reach the gate, and a hook that cannot reach it blocks its call. */
const TOOLLESS = {
  'mcp_servers.gate.enabled': false,
  'mcp_servers.tools.enabled': false,
  'features.shell_tool': false,
  'features.view_image': false,
  'features.image_generation': false,
  'features.sleep_tool': false,
  'features.model_catalog_lookup': false,
  'features.model_catalog_in_context': false,
  'tools.experimental_request_user_input.enabled': false,
  'skills.include_instructions': false,
  web_search: 'disabled',
  project_doc_max_bytes: 0,
  include_permissions_instructions: false,
  include_environment_context: false,
  include_collaboration_mode_instructions: false,
};

interface Listener {
  receive(notification: Notification): void;
  fail(error: unknown): void;
}

/** Puts one question to a model, on a thread that has no tools, no files and no history. */
export class Classifier {
  readonly #runtime: CodexRuntime;
  readonly #listeners = new Map<string, Listener>();

  constructor(runtime: CodexRuntime) {
    this.#runtime = runtime;
    runtime.on('notification', (notification) => {
      const { threadId = '' } = notification.params as { threadId?: string };
      this.#listeners.get(threadId)?.receive(notification);
    });
    runtime.on('gone', () => {
      for (const { fail } of this.#listeners.values()) fail(codexGone());
    });
  }

  async ask({ model, effort, instructions, prompt, schema, signal, onTokens }: Classification): Promise<string> {
    const codex = this.#runtime.connection;
    const { thread } = await codex.request('thread/start', {
      model,
      ephemeral: true,
      environments: [],
      permissions: 'observe',
      approvalPolicy: 'never',
      baseInstructions: instructions,
      config: TOOLLESS,
    });
    const threadId = thread.id;
    const { promise, resolve, reject } = Promise.withResolvers<string>();
    const abort = () => reject(signal.reason);
    let answer = '';
    const receive = ({ method, params }: Notification) => {
      if (method === 'thread/tokenUsage/updated') onTokens(params.tokenUsage.total.totalTokens);
      else if (method === 'item/completed' && params.item.type === 'agentMessage') answer = params.item.text;
      else if (method === 'turn/completed' && params.turn.status === 'completed') resolve(answer);
      else if (method === 'turn/completed') {
        const { code, message } = problemOfTurn(params.turn.error);
        reject(new Refusal(502, code, message));
      }
    };
    this.#listeners.set(threadId, { receive, fail: reject });
    signal.addEventListener('abort', abort);
    let starting: Promise<v2.TurnStartResponse> | undefined;
    try {
      signal.throwIfAborted();
      const input = [{ type: 'text' as const, text: prompt, text_elements: [] }];
      starting = codex.request('turn/start', { threadId, input, effort, outputSchema: schema as never });
      starting.catch(reject);
      return await promise;
    } finally {
      signal.removeEventListener('abort', abort);
      this.#listeners.delete(threadId);
      // A turn that was given up on would go on spending quota. If Codex has gone, so has the thread.
      const stopped = signal.aborted
        ? starting?.then(({ turn }) => codex.request('turn/interrupt', { threadId, turnId: turn.id }))
        : undefined;
      Promise.allSettled([stopped])
        .then(() => codex.request('thread/unsubscribe', { threadId }))
        .catch(() => {});
    }
  }
}
