import type { Account } from '../../bridge/src/contract/account.ts';
import type { Chat, NewChat, Turn, TurnStatus } from '../../bridge/src/contract/chats.ts';
import type { List } from '../../bridge/src/contract/common.ts';
import type { Item } from '../../bridge/src/contract/items.ts';
import type { Health } from '../../bridge/src/contract/system.ts';
import { Feed } from './feed.ts';
import { until } from './wait.ts';

// biome-ignore lint/suspicious/noExplicitAny: a test asserts on the shape of a reply, so it need not declare it
type Json = any;
type Ref = { id: string };

const UNFINISHED: TurnStatus[] = ['queued', 'running', 'waiting'];

/** Speaks to a Bridge as an administrator. Paths are whole: `/v1/health`. */
export class BridgeClient {
  url = '';
  token = '';

  /** Gives the reply whatever its status. */
  async request(method: string, path: string, body?: unknown, headers: Record<string, string> = {}) {
    const response = await fetch(this.url + path, {
      method,
      headers: {
        authorization: `Bearer ${this.token}`,
        ...(body !== undefined && { 'content-type': 'application/json' }),
        ...headers,
      },
      body: JSON.stringify(body),
    });
    const text = await response.text();
    return { status: response.status, headers: response.headers, body: (text ? JSON.parse(text) : undefined) as Json };
  }

  get = <T = Json>(path: string) => this.#expectOk<T>('GET', path);
  post = <T = Json>(path: string, body?: unknown) => this.#expectOk<T>('POST', path, body);
  patch = <T = Json>(path: string, body: unknown) => this.#expectOk<T>('PATCH', path, body);
  delete = <T = Json>(path: string) => this.#expectOk<T>('DELETE', path);

  /** Waits for this status, or for any but `starting`. */
  waitForHealth(status?: Health['status']): Promise<Health> {
    return until(`health to be ${status ?? 'known'}`, async () => {
      const health: Health = (await this.request('GET', '/v1/health')).body;
      return (status ? health.status === status : health.status !== 'starting') && health;
    });
  }

  /** Waits for this status, or for any but `unknown`. */
  waitForAccount(status?: Account['status']): Promise<Account> {
    return until(`the account to be ${status ?? 'known'}`, async () => {
      const account = await this.get<Account>('/v1/account');
      return (status ? account.status === status : account.status !== 'unknown') && account;
    });
  }

  /** Signs in to the scripted service, unless that is done already. */
  async signIn(): Promise<Account> {
    if ((await this.waitForAccount()).status === 'signed_out') await this.post('/v1/account/login');
    return this.waitForAccount('signed_in');
  }

  newChat(choices: NewChat = {}): Promise<Chat> {
    return this.post('/v1/chats', choices);
  }

  /** Sends a prompt without waiting for its turn. */
  send(chat: Ref, text: string): Promise<Turn> {
    return this.post(`/v1/chats/${chat.id}/turns`, { text });
  }

  /** Waits for this status, or for the turn to end in any way. */
  waitForTurn({ id }: Ref, status?: TurnStatus): Promise<Turn> {
    return until(`turn ${id} to be ${status ?? 'over'}`, async () => {
      const turn = await this.get<Turn>(`/v1/turns/${id}`);
      if (turn.status === status) return turn;
      if (UNFINISHED.includes(turn.status)) return undefined;
      if (status) throw new Error(`Expected the turn to be ${status}: ${JSON.stringify(turn)}`);
      return turn;
    });
  }

  async runTurn(chat: Ref, text: string): Promise<Turn> {
    return this.waitForTurn(await this.send(chat, text));
  }

  /** The first page of a chat's transcript, oldest first. */
  async items(chat: Ref): Promise<Item[]> {
    const { items } = await this.get<List<Item>>(`/v1/chats/${chat.id}/items`);
    return items.toSorted((a, b) => a.position - b.position);
  }

  events(after?: number): Promise<Feed> {
    return Feed.open(`${this.url}/v1/events${after === undefined ? '' : `?after=${after}`}`, this.token);
  }

  async #expectOk<T>(method: string, path: string, body?: unknown): Promise<T> {
    const reply = await this.request(method, path, body);
    if (reply.status >= 300) throw new Error(`${method} ${path} gave ${reply.status}: ${JSON.stringify(reply.body)}`);
    return reply.body;
  }
}
