import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { wellFormedJson } from '../contract/json.ts';
import { diskFull, Refusal } from '../contract/refusal.ts';
import type { Method, Notification, Params, Result, v2 } from './protocol.ts';

const REQUEST_TIMEOUT_MS = 120_000;
const EXIT_GRACE_MS = 3000;
const METHOD_NOT_FOUND = -32601;
/** ENOSPC and EDQUOT as Rust words them, and SQLite's FULL. */
const NO_SPACE = /\(os error (28|122)\)|database or disk is full/;

/** For each of these, Codex may load its configuration anew. */
const WORK: Method[] = ['thread/start', 'thread/resume', 'turn/start', 'turn/steer', 'command/exec'];

/** Codex answered a request with an error. */
export class CodexError extends Refusal {
  constructor(message: string) {
    super(502, 'codex_refused', `Codex answered: ${message}`);
  }
}

export const codexGone = () =>
  new Refusal(503, 'codex_unavailable', 'Codex is not running just now. It restarts by itself; try again shortly.');

interface Message {
  id?: number | string;
  method?: string;
  params?: unknown;
  result?: unknown;
  error?: { message: string };
}

export interface Launch {
  command: string[];
  env: Record<string, string>;
  cwd: string;
}

export type AskPerson = (params: v2.ToolRequestUserInputParams) => Promise<v2.ToolRequestUserInputResponse> | undefined;

export const askNobody: AskPerson = () => undefined;

/** Whoever runs a Codex. */
interface Owner {
  notify(notification: Notification): void;
  /** Answers Codex's questions to the person. */
  askPerson: AskPerson;
  /** Awaited before Codex is given work, and again before its reply is believed. It may `refuse` this Codex. */
  beforeWork(): Promise<unknown> | undefined;
}

/** For a Codex that runs no turn. */
export const UNWATCHED: Owner = { notify() {}, askPerson: askNobody, beforeWork: () => undefined };

/** One `codex app-server` process and the JSON lines to and from it. */
export class Connection {
  /** Resolves when the process has gone, with the end of its error output. */
  readonly closed: Promise<string>;
  /** Why the Bridge ended this Codex, if it was for not being trusted. */
  refusal: Refusal | undefined;
  owner: Owner;
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #pending = new Map<unknown, PromiseWithResolvers<unknown>>();
  #lastId = 0;
  #alive = true;

  constructor({ command: [program = '', ...args], env, cwd }: Launch, owner: Owner) {
    this.owner = owner;
    // Its own process group keeps a terminal's Ctrl-C from reaching Codex before the Bridge has stopped its turns.
    this.#child = spawn(program, args, { env, cwd, detached: true });
    const { stdin, stdout, stderr } = this.#child;
    // A broken pipe is followed by the exit, which reports it.
    stdin.on('error', () => {});

    // Not readline: it also breaks at U+2028, which JSON leaves unescaped.
    let partial = '';
    stdout.setEncoding('utf8').on('data', (chunk: string) => {
      const lines = chunk.split('\n');
      lines[0] = partial + lines[0];
      partial = lines.pop() ?? '';
      for (const line of lines) this.#receive(line);
    });

    let lastWords = '';
    stderr.setEncoding('utf8').on('data', (chunk: string) => {
      lastWords = (lastWords + chunk).slice(-1000);
    });
    this.closed = new Promise<string>((resolve) => {
      this.#child.on('error', (error) => resolve(`${program}: ${error.message}`));
      this.#child.on('close', () => resolve(lastWords.trim()));
      // A helper that inherited the pipes would hold `close` back.
      this.#child.on('exit', () => this.kill());
    }).finally(() => {
      this.#alive = false;
      for (const { reject } of this.#pending.values()) reject(this.refusal ?? codexGone());
    });
  }

  /** Codex's own or, outside the App, that of the bubblewrap around it. */
  get pid(): number {
    return this.#child.pid ?? -1;
  }

  /** A Codex that does not answer in time is frozen, and is killed so that a new one can start. */
  async request<M extends Method>(method: M, params: Params<M>, timeoutMs = REQUEST_TIMEOUT_MS): Promise<Result<M>> {
    if (!WORK.includes(method)) return this.#exchange(method, params, timeoutMs);
    await this.owner.beforeWork();
    const result = await this.#exchange(method, params, timeoutMs);
    await this.owner.beforeWork();
    if (this.refusal) throw this.refusal;
    return result;
  }

  refuse(refusal: Refusal): void {
    this.refusal = refusal;
    this.kill();
  }

  async #exchange<M extends Method>(method: M, params: Params<M>, timeoutMs: number): Promise<Result<M>> {
    if (this.refusal || !this.#alive) throw this.refusal ?? codexGone();
    const id = ++this.#lastId;
    const reply = Promise.withResolvers<unknown>();
    const timer = setTimeout(() => this.kill(), timeoutMs);
    this.#pending.set(id, reply);
    this.send({ id, method, params });
    try {
      return (await reply.promise) as Result<M>;
    } finally {
      clearTimeout(timer);
      this.#pending.delete(id);
    }
  }

  send(message: object): void {
    this.#child.stdin.write(`${wellFormedJson(message)}\n`);
  }

  kill(): void {
    const { pid } = this.#child;
    try {
      if (pid && this.#alive) process.kill(-pid, 'SIGKILL');
    } catch {
      // The whole group has gone already.
    }
  }

  async close(): Promise<void> {
    this.#child.stdin.end();
    const timer = setTimeout(() => this.kill(), EXIT_GRACE_MS);
    await this.closed;
    clearTimeout(timer);
  }

  async #ask(id: number | string, params: v2.ToolRequestUserInputParams): Promise<void> {
    // A question that could not be shown is one that nobody answered.
    const result = await this.owner.askPerson(params)?.catch(() => undefined);
    this.send({ id, result: result ?? { answers: {} } });
  }

  #receive(line: string): void {
    let message: Message;
    try {
      message = JSON.parse(line);
    } catch {
      this.kill();
      return;
    }
    const { id, method, result, error } = message;
    if (!method) {
      if (error)
        this.#pending.get(id)?.reject(NO_SPACE.test(error.message) ? diskFull() : new CodexError(error.message));
      else this.#pending.get(id)?.resolve(result);
    } else if (id === undefined) {
      this.owner.notify(message as Notification);
    } else if (method === 'item/tool/requestUserInput') {
      void this.#ask(id, message.params as v2.ToolRequestUserInputParams);
    } else {
      // Accepting one of Codex's own approvals can lift its sandbox, so none is ever answered.
      this.send({ id, error: { code: METHOD_NOT_FOUND, message: `${method} is not supported` } });
    }
  }
}
