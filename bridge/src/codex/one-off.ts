import { setTimeout as sleep } from 'node:timers/promises';
import type { Refusal } from '../contract/refusal.ts';
import type { Paths } from '../settings/paths.ts';
import { bareCatalogue } from './bare-model.ts';
import { codexGone } from './connection.ts';
import type { Notification, v2 } from './protocol.ts';
import type { CodexRuntime } from './runtime.ts';
import { withoutSkills } from './skills.ts';
import { refusalOfRetry, refusalOfTurn } from './translate-error.ts';

export interface OneOff {
  model: string;
  effort: string;
  instructions: string;
  prompt: string;
  /** The JSON Schema of the answer. Codex does not check it, so the caller must. */
  schema?: object | undefined;
  /** What was said before the prompt. */
  history?: { role: 'user' | 'assistant'; text: string }[];
  /** As data URLs. */
  images?: string[];
  /** Gives the thread what the gate offers to this capability, and if it `paints`, image generation. */
  tools?: { capability: string; paints: boolean };
  signal: AbortSignal;
  /** Hears the running total of tokens, also for a request that then fails. */
  onTokens(total: number): void;
  /** Hears of any sign that the turn is getting on. */
  onProgress?(): void;
  /** Hears of a failure after which Codex tries again, which can outlast the asker's patience. */
  onRetry?(failure: Refusal): void;
  onText?(messageId: string, text: string): void;
  /** A generated PNG, in base64. */
  onImage?(image: string): void;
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

function configOf({ tools }: OneOff) {
  if (!tools) return TOOLLESS;
  const headers = { authorization: `Bearer ${tools.capability}` };
  return {
    ...TOOLLESS,
    'mcp_servers.gate.enabled': true,
    'mcp_servers.gate.http_headers': headers,
    'mcp_servers.tools.enabled': true,
    'mcp_servers.tools.http_headers': headers,
    'features.image_generation': tools.paints,
  };
}

const messagesOf = ({ history = [] }: OneOff) =>
  history.map(({ role, text }) => ({
    type: 'message',
    role,
    content: [{ type: role === 'user' ? 'input_text' : 'output_text', text }],
  }));

const inputOf = ({ prompt, images = [] }: OneOff): v2.UserInput[] => [
  { type: 'text', text: prompt, text_elements: [] },
  ...images.map((url) => ({ type: 'image' as const, url })),
];

/** Tells the asker what is happening, short of the turn's end. */
function report({ method, params }: Notification, asker: OneOff): void {
  if (method.startsWith('item/')) asker.onProgress?.();
  if (method === 'thread/tokenUsage/updated') asker.onTokens(params.tokenUsage.total.totalTokens);
  else if (method === 'error' && params.willRetry) asker.onRetry?.(refusalOfRetry(params.error));
  else if (method === 'item/agentMessage/delta') asker.onText?.(params.itemId, params.delta);
  else if (method === 'item/completed' && params.item.type === 'imageGeneration') {
    const { item } = params;
    if ('result' in item && item.result) asker.onImage?.(item.result);
  }
}

interface Listener {
  receive(notification: Notification): void;
  gone(): void;
}

/** The asker's patience is running meanwhile. A listing that takes longer serves the next question. */
const CATALOGUE_WAIT_MS = 5000;

/** Puts one question to a model, on a thread that has no shell and no files, and leaves no record. */
export class OneOffThreads {
  readonly #runtime: CodexRuntime;
  readonly #listeners = new Map<string, Listener>();
  readonly #bareCatalogue: (model: string) => Promise<string | undefined>;
  readonly #bareCatalogues = new Map<string, Promise<string | undefined>>();

  constructor(runtime: CodexRuntime, paths: Paths, packageFolder: string) {
    this.#runtime = runtime;
    this.#bareCatalogue = (model) => bareCatalogue(paths, packageFolder, model);
    runtime.on('ready', () => this.#bareCatalogues.clear());
    runtime.on('notification', (notification) => {
      const { threadId = '' } = notification.params as { threadId?: string };
      this.#listeners.get(threadId)?.receive(notification);
    });
    runtime.on('gone', () => {
      for (const { gone } of this.#listeners.values()) gone();
    });
  }

  async #bareModel({ model, tools }: OneOff) {
    if (tools) return {};
    const known = this.#bareCatalogues;
    // It only saves tokens, so neither a full disk nor a slow listing may cost the answer.
    const made = known.get(model) ?? this.#bareCatalogue(model).catch(() => void known.delete(model));
    known.set(model, made);
    const path = await Promise.race([made, sleep(CATALOGUE_WAIT_MS, undefined, { ref: false })]);
    // With no tools to add to, Codex's incremental way would send the instructions twice.
    return path ? { model_catalog_json: path, 'features.incremental_tools': false } : {};
  }

  async ask(question: OneOff): Promise<string> {
    const { model, effort, instructions, schema = null, signal } = question;
    const codex = this.#runtime.connection;
    const { thread } = await codex.request('thread/start', {
      model,
      ephemeral: true,
      environments: [],
      permissions: 'observe',
      approvalPolicy: 'never',
      baseInstructions: instructions,
      config: {
        ...configOf(question),
        ...(await this.#bareModel(question)),
        ...(await withoutSkills(this.#runtime, question.prompt)),
      },
    });
    const threadId = thread.id;
    const { promise, resolve, reject } = Promise.withResolvers<string>();
    const abort = () => reject(signal.reason);
    let answer = '';
    const receive = (notification: Notification) => {
      const { method, params } = notification;
      report(notification, question);
      if (method === 'item/completed' && params.item.type === 'agentMessage') answer = params.item.text;
      else if (method === 'turn/completed' && params.turn.status === 'completed') resolve(answer);
      else if (method === 'turn/completed') reject(refusalOfTurn(params.turn.error));
    };
    this.#listeners.set(threadId, { receive, gone: () => reject(codex.refusal ?? codexGone()) });
    // It may be rejected before it is awaited.
    promise.catch(() => {});
    signal.addEventListener('abort', abort);
    let starting: Promise<v2.TurnStartResponse> | undefined;
    try {
      const items = messagesOf(question);
      if (items.length > 0) await codex.request('thread/inject_items', { threadId, items });
      signal.throwIfAborted();
      const input = inputOf(question);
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
