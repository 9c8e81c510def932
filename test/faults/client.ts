import { insist } from './ledger.ts';
import { eventually } from './patience.ts';
import type { Rig } from './rig.ts';

const ANSWER_MS = 80_000;

// biome-ignore lint/suspicious/noExplicitAny: as in the stack's own client
type Json = any;

/** Calls the Bridge as the panel does, through Home Assistant, or else directly. */
export class Client {
  readonly #base: string;
  readonly #token: string;

  constructor({ ha, bridge }: Rig, via: 'home' | 'bridge') {
    this.#base = via === 'home' ? `${ha.url}/api/codex_bridge` : bridge.url;
    this.#token = via === 'home' ? ha.adminToken : bridge.token;
  }

  /** Asks once. Status 0 is an answer that never came. */
  async ask(method: string, path: string, body?: object): Promise<{ status: number; body?: Json }> {
    const isBytes = body instanceof Uint8Array;
    try {
      const response = await fetch(this.#base + path, {
        method,
        headers: {
          authorization: `Bearer ${this.#token}`,
          'content-type': isBytes ? 'application/octet-stream' : 'application/json',
        },
        body: isBytes ? new Uint8Array(body) : JSON.stringify(body),
        signal: AbortSignal.timeout(ANSWER_MS),
      });
      return { status: response.status, body: await response.json() };
    } catch (error) {
      insist((error as Error).name !== 'TimeoutError', 'stuck', `${method} ${path} was never answered`);
      return { status: 0 };
    }
  }

  /** Asks until it works. Only for requests that are safe to repeat. */
  async persist<T = Json>(method: string, path: string, body?: object): Promise<T> {
    const answer = await eventually('recovery', `${method} ${path} to work`, async () => {
      const answer = await this.ask(method, path, body);
      insist(answer.status !== 404, 'lost', `${method} ${path} found nothing`);
      insist(answer.status < 400 || answer.status >= 500, 'recovery', `${method} ${path} was refused`, answer.body);
      return answer.status === 200 && answer;
    });
    return answer.body;
  }

  get = <T = Json>(path: string) => this.persist<T>('GET', path);
}
