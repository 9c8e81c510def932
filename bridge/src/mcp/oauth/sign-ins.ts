import type { FetchLike } from '@modelcontextprotocol/client';
import type { Audit } from '../../audit/audit.ts';
import type { Actor } from '../../contract/actor.ts';
import type { McpSignInLink, McpSignInReturn, McpSignInStart } from '../../contract/mcp-sign-in.ts';
import { fetchPublic } from '../../net/fetch-public.ts';
import type { AddressRules } from '../../net/rules.ts';
import { paused } from '../failures.ts';
import { type HttpServer, isActive, isHttp, type Registry } from '../registry.ts';
import type { Relay } from '../relay.ts';
import { type Attempt, prepare, redeem } from './authorisation.ts';
import { refuse, withoutDetails } from './refusals.ts';

const LIFETIME_MS = 10 * 60_000;
const PANEL_PATH = /^\/codex(\/[\w-]+)+$/;

interface Parts {
  registry: Registry;
  relay: Pick<Relay, 'disconnect'>;
  rules: AddressRules;
  audit: Pick<Audit, 'record'>;
}

/** The sign-ins that wait for a browser to come back: at most one for each server, and only in memory. */
export class SignIns {
  readonly #parts: Parts;
  readonly #fetch: FetchLike;
  readonly #waiting = new Map<string, Attempt & { endsAt: number }>();

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#fetch = (url, init) => fetchPublic(parts.rules, url, init);
  }

  /** The server's present sign-in stays good until the new one is finished. */
  async begin(id: string, start: McpSignInStart): Promise<McpSignInLink> {
    const { origin, pathname, href } = new URL(start.redirect_uri);
    if (href !== origin + pathname || !PANEL_PATH.test(pathname)) throw refuse('oauth_invalid_return');
    const attempt = await prepare(this.#server(id), start, this.#fetch).catch(withoutDetails);
    // The browser is inside the house too.
    await this.#parts.rules.checkPublic(attempt.url);
    this.#waiting.set(id, { ...attempt, endsAt: Date.now() + LIFETIME_MS });
    return { url: attempt.url };
  }

  /** Uses the state up, whatever comes of it. Gives the server's id. */
  async finish(answer: McpSignInReturn, actor: Actor): Promise<string> {
    const { registry, relay, audit } = this.#parts;
    const [id = '', attempt] = this.#waiting.entries().find(([, { state }]) => state === answer.state) ?? [];
    this.#waiting.delete(id);
    if (!attempt || Date.now() > attempt.endsAt) throw refuse('oauth_expired');
    this.#server(id);
    const oauth = await redeem(attempt, answer, this.#fetch).catch(withoutDetails);
    // It may have been changed or removed meanwhile.
    const { policy_name } = this.#server(id);
    audit.record({ actor, action: 'mcp.change', subject: `${policy_name}: signed in` });
    registry.update(id, { oauth });
    relay.disconnect(id);
    return id;
  }

  #server(id: string): HttpServer {
    const server = this.#parts.registry.get(id);
    if (!isHttp(server) || server.credential.kind !== 'oauth') throw refuse('oauth_not_chosen');
    if (!isActive(server)) throw paused();
    return server;
  }
}
