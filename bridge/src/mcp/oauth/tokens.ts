import {
  computeScopeUnion,
  extractWWWAuthenticateParams,
  type FetchLike,
  OAuthError,
  refreshAuthorization,
} from '@modelcontextprotocol/client';
import { Refusal } from '../../contract/refusal.ts';
import { fetchPublic } from '../../net/fetch-public.ts';
import type { AddressRules } from '../../net/rules.ts';
import { NEEDS_SIGN_IN, needsSignIn } from '../failures.ts';
import type { Registry } from '../registry.ts';
import { type OAuthGrant, secretsOfGrant, tokensFrom } from './grant.ts';
import { withoutDetails } from './refusals.ts';

// Any other failure may pass, so it does not cost the sign-in.
const ENDED = ['invalid_grant', 'invalid_client', 'unauthorized_client', 'invalid_token', 'access_denied'];
const MAX_SCOPE_LENGTH = 2000;

const needsMore = () =>
  new Refusal(502, NEEDS_SIGN_IN, 'The server wants more permission for that. Sign in to it again under Extensions.');

/** Keeps sign-ins alive. It never starts one, and never lets a request go without a token. */
export class Tokens {
  readonly #registry: Registry;
  readonly #rules: AddressRules;
  readonly #renewing = new Map<string, Promise<void>>();

  constructor(registry: Registry, rules: AddressRules) {
    this.#registry = registry;
    this.#rules = rules;
  }

  secretsOf(id: string): string[] {
    return secretsOfGrant(this.#grant(id));
  }

  /** Adds the server's token to each request. One that is turned away is sent once more, with a renewed token. */
  authorise(id: string, fetch: FetchLike): FetchLike {
    return async (url, init) => {
      const send = (token: string) => {
        const headers = new Headers(init?.headers);
        headers.set('authorization', `Bearer ${token}`);
        return fetch(url, { ...init, headers });
      };
      const token = await this.#token(id);
      let response = await send(token);
      if (response.status === 401) {
        await response.body?.cancel();
        response = await send(await this.#token(id, token));
      }
      const { error, scope } = extractWWWAuthenticateParams(response);
      const wantsMore = response.status === 403 && error === 'insufficient_scope';
      if (response.status !== 401 && !wantsMore) return response;
      await response.body?.cancel();
      this.#noteScope(id, scope);
      throw wantsMore ? needsMore() : needsSignIn();
    };
  }

  #grant(id: string): OAuthGrant | undefined {
    return this.#registry.list().find((server) => server.id === id)?.oauth;
  }

  /** The next sign-in asks for it, and the person decides on the provider's page. */
  #noteScope(id: string, demanded: string | undefined): void {
    const grant = this.#grant(id);
    const scope = computeScopeUnion(grant?.scope, demanded);
    if (grant && scope && scope.length <= MAX_SCOPE_LENGTH) this.#registry.update(id, { oauth: { ...grant, scope } });
  }

  async #token(id: string, rejected?: string): Promise<string> {
    const grant = this.#grant(id);
    if (!grant?.tokens) throw needsSignIn();
    const { access, refresh, renewAt = Infinity } = grant.tokens;
    if (access !== rejected && (!refresh || Date.now() < renewAt)) return access;
    if (!refresh) throw needsSignIn();
    // One at a time, since a refresh token may be good only once.
    const renewal = this.#renewing.get(id) ?? this.#renew(id, grant, refresh).finally(() => this.#renewing.delete(id));
    this.#renewing.set(id, renewal);
    await renewal;
    const renewed = this.#grant(id)?.tokens;
    if (!renewed) throw needsSignIn();
    return renewed.access;
  }

  async #renew(id: string, { provider }: OAuthGrant, refreshToken: string): Promise<void> {
    const fetchFn: FetchLike = (url, init) => fetchPublic(this.#rules, url, init);
    const tokens = await refreshAuthorization(provider.url, { ...provider, refreshToken, fetchFn })
      .then(tokensFrom)
      .catch((error) =>
        error instanceof OAuthError && ENDED.includes(error.code) ? undefined : withoutDetails(error),
      );
    // The server may have been removed meanwhile, or signed in to afresh.
    const grant = this.#grant(id);
    if (grant?.tokens?.refresh === refreshToken) this.#registry.update(id, { oauth: { ...grant, tokens } });
  }
}
