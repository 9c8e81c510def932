import { type CallToolResult, Client, ProtocolError, type Tool, type Transport } from '@modelcontextprotocol/client';
import { Refusal } from '../contract/refusal.ts';
import { refuse } from '../net/refusals.ts';
import { VERSION } from '../settings/version.ts';

const GREETING_TIMEOUT_MS = 20_000;
export const CALL_TIMEOUT_MS = 300_000;
const FAREWELL_TIMEOUT_MS = 2000;
const MAX_LIST_PAGES = 20;

/** A way to one server, not yet started. */
export interface Connection {
  transport: Transport & { terminateSession?(): Promise<void> };
  /** What must not come back from the server, as it is now. */
  secrets(): string[];
  /** In place of the usual time to connect and list, and the usual time to stay open unused. */
  greetingMs?: number;
  idleMs?: number;
  /** Only closing it is sure to stop a call. */
  endsOnCancel?: boolean;
  /** It has ended, or will soon, so a new call needs a new connection. */
  isSpent?(): boolean;
  /** In place of the explanations for HTTP. */
  explain?(error: unknown): Refusal;
}

/** One conversation with one server, whatever carries it. */
export class Session {
  readonly connection: Connection;
  readonly secrets: Connection['secrets'];
  /** How often the server has said that its tools changed. */
  changes = 0;
  readonly #transport: Connection['transport'];
  readonly #client = new Client(
    { name: 'codex-bridge', version: VERSION },
    { capabilities: { elicitation: { form: {} } }, listMaxPages: MAX_LIST_PAGES },
  );
  #connected: Promise<void> | undefined;

  constructor(connection: Connection) {
    this.connection = connection;
    this.#transport = connection.transport;
    this.secrets = connection.secrets;
    this.#client.setRequestHandler('elicitation/create', () => ({ action: 'decline' }));
    this.#client.setNotificationHandler('notifications/tools/list_changed', () => {
      this.changes += 1;
    });
  }

  async listTools(): Promise<Tool[]> {
    const timeout = this.connection.greetingMs ?? GREETING_TIMEOUT_MS;
    const signal = AbortSignal.timeout(timeout);
    this.#connected ??= this.#client.connect(this.#transport, { signal, timeout });
    // The greeting ends with a notification, which the library gives no time limit.
    await Promise.race([this.#connected, rejectionAt(signal)]);
    if (!this.#client.getServerCapabilities()?.tools) return [];
    return (await this.#client.listTools(undefined, { signal, timeout, cacheMode: 'bypass' })).tools;
  }

  /** Call `listTools` first. */
  async call(name: string, input: Record<string, unknown>, signal: AbortSignal): Promise<CallToolResult> {
    try {
      // Not `callTool`, which would compile the server's own schemas and run their patterns here.
      const request = { method: 'tools/call', params: { name, arguments: input } } as const;
      return await this.#client.request(request, { signal, timeout: CALL_TIMEOUT_MS });
    } catch (error) {
      if (!(error instanceof ProtocolError) || error.data instanceof Refusal) throw error;
      return { content: [{ type: 'text', text: error.message }], isError: true };
    }
  }

  /** Lets the server free what it keeps for this session. */
  async end(): Promise<void> {
    const overdue = rejectionAt(AbortSignal.timeout(FAREWELL_TIMEOUT_MS));
    await Promise.race([this.#transport.terminateSession?.(), overdue]).catch(() => {});
    await this.close();
  }

  /** Cancels what is running, and sends nothing more. */
  close(): Promise<void> {
    return this.#transport.close().catch(() => {});
  }
}

function rejectionAt(signal: AbortSignal): Promise<never> {
  return new Promise((_resolve, reject) => signal.addEventListener('abort', () => reject(refuse('server_timeout'))));
}
