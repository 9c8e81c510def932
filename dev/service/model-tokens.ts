// Which of the scripted account's tokens still count. Those of an earlier process do, as `script/stack --dir` needs.
import type { IncomingHttpHeaders } from 'node:http';
import type { HttpReply } from './model-account.ts';

interface Pair {
  access_token: string;
  refresh_token: string;
}

const refusal = (code: string, message: string): HttpReply => ({ status: 401, body: { error: { code, message } } });

function claimsOf(token: string) {
  const [, claims = '', signature] = token.split('.');
  return signature === 'scripted' ? JSON.parse(Buffer.from(claims, 'base64url').toString()) : undefined;
}

export class ScriptedTokens {
  /** Every pair handed out, oldest first. */
  readonly issued: Pair[] = [];
  /** Awaited once a renewal has spent its refresh token, and before its answer goes out. */
  beforeAnswer: (() => unknown) | undefined;
  readonly #refusals = new Map<string, HttpReply>();

  /** Ends the access tokens that are out now. A socket that is already open stays usable. */
  expire(): void {
    for (const { access_token } of this.issued) {
      this.#refusals.set(access_token, refusal('token_expired', 'Provided authentication token is expired.'));
    }
  }

  /** Gives the refusal of a request whose bearer token does not count. */
  check(headers: IncomingHttpHeaders): HttpReply | undefined {
    const token = headers.authorization?.match(/^Bearer (.+)/)?.[1] ?? '';
    const claims = claimsOf(token);
    if (!claims) return refusal('invalid_token', 'Could not parse your authentication token.');
    if (claims.exp * 1000 < Date.now()) return refusal('token_expired', 'Provided authentication token is expired.');
    return this.#refusals.get(token);
  }

  /** Serves the token endpoint. A refresh token is good once. */
  async exchange(refreshToken: string | undefined, issue: () => HttpReply): Promise<HttpReply> {
    const reply = this.#refusals.get(refreshToken ?? '') ?? issue();
    if (reply.status !== 200) return reply;
    if (refreshToken) {
      this.#refusals.set(refreshToken, refusal('refresh_token_reused', 'Your refresh token has already been used.'));
      await this.beforeAnswer?.();
    }
    this.issued.push(reply.body as Pair);
    return reply;
  }

  /** Either token of a pair ends both. */
  revoke(token: string): void {
    const pair = this.issued.find(({ access_token, refresh_token }) => [access_token, refresh_token].includes(token));
    this.#refusals.set(pair?.refresh_token ?? token, refusal('refresh_token_invalidated', 'Your session has ended.'));
    if (pair) this.#refusals.set(pair.access_token, refusal('token_revoked', 'Your token has been revoked.'));
  }
}
