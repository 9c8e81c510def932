import { type CodexAccountApi, type Identity, isUnauthorized } from '../codex/account-api.ts';
import type { Account, Usage } from '../contract/account.ts';
import type { Problem } from '../contract/common.ts';
import { problemOf, Refusal } from '../contract/refusal.ts';
import type { Feed } from '../events/feed.ts';
import type { Restore } from '../store/restore.ts';

/** How long OpenAI honours a device code. */
const LOGIN_LIFETIME_MS = 15 * 60_000;
const RECHECK_MS = 15_000;
/** After a renewal that did not help, there is no other for this long. */
const RENEWAL_REST_MS = 60_000;

const DEVICE_CODE_HINT = "Check that device code sign-in is allowed in your ChatGPT account's security settings.";
const EXPIRED: Problem = { code: 'login_expired', message: 'The code has expired. Start the sign-in again.' };
const INTERRUPTED: Problem = {
  code: 'login_interrupted',
  message: 'Codex restarted during the sign-in. Start it again.',
};
const LAPSED: Problem = { code: 'sign_in_lapsed', message: 'The ChatGPT sign-in has lapsed. Sign in again.' };
const DAMAGED: Problem = { code: 'sign_in_damaged', message: 'The saved ChatGPT sign-in is damaged. Sign in again.' };

const signedOut = () => new Refusal(409, 'signed_out', 'Sign in with ChatGPT first.');
const loginFailed = (reason: string) =>
  new Refusal(502, 'login_failed', `The sign-in failed (${reason}). ${DEVICE_CODE_HINT}`);

interface Login {
  id: string;
  shown: NonNullable<Account['login']>;
  expiry: NodeJS.Timeout;
}

/** The ChatGPT sign-in. Codex keeps the credentials; this knows only whose they are. */
export class ChatGptAccount {
  readonly #api: CodexAccountApi;
  readonly #feed: Feed;
  readonly #restore: Restore;
  readonly #isDamaged: () => boolean;
  /** Undefined until Codex has answered. */
  #identity: Identity | null | undefined;
  #login: Login | undefined;
  #problem: Problem | null = null;
  #recheck: NodeJS.Timeout | undefined;
  #restsUntil = 0;
  #lastChange: Promise<unknown> = Promise.resolve();

  /** Codex takes a sign-in that it cannot read for none, so `isDamaged` tells the two apart. */
  constructor(api: CodexAccountApi, feed: Feed, restore: Restore, isDamaged: () => boolean) {
    this.#api = api;
    this.#feed = feed;
    this.#restore = restore;
    this.#isDamaged = isDamaged;
    api.listen({
      started: () => void this.refresh(),
      accountChanged: () => void this.refresh(),
      usageChanged: () => feed.publish({ type: 'usage.changed' }),
      gone: () => void this.#change(async () => this.#login && this.#endLogin(INTERRUPTED)),
      loginEnded: (id, error) =>
        void this.#change(async () => {
          if (id !== this.#login?.id) return;
          // If the new account's policy has ended Codex, whose it is cannot be read.
          if (error === null) this.#identity = undefined;
          await this.#read();
          this.#endLogin(error === null ? null : loginFailed(error).problem);
        }),
    });
  }

  get current(): Account {
    const identity = this.#identity;
    const settled = identity ? 'signed_in' : this.#login ? 'signing_in' : 'signed_out';
    return {
      status: identity === undefined && !this.#login ? 'unknown' : settled,
      email: identity?.email ?? null,
      plan: identity?.plan ?? null,
      login: identity ? null : (this.#login?.shown ?? null),
      problem: this.#problem,
    };
  }

  /** Names the account that work is accepted under, or null while that is not known yet. Throws when signed out. */
  acceptWork(): string | null {
    if (this.#identity === null) throw signedOut();
    return this.#identity?.key ?? null;
  }

  /** A signed-out Codex would still send a turn to OpenAI, so everything that uses the account asks here first. */
  async require(): Promise<Identity> {
    if (this.#identity === undefined) await this.refresh();
    if (this.#identity) return this.#identity;
    if (this.#identity === undefined && this.#problem)
      throw new Refusal(503, this.#problem.code, this.#problem.message);
    throw signedOut();
  }

  /** Never rejects: a failure becomes the account's `problem`. */
  refresh(): Promise<Account> {
    return this.#change(() => this.#read());
  }

  startLogin(): Promise<Account> {
    return this.#change(async () => {
      if (this.#identity) throw new Refusal(409, 'already_signed_in', 'Sign out first to use another account.');
      if (this.#login) return;
      const login = await this.#api.startLogin().catch((error: Refusal) => {
        throw error.code === 'codex_refused' ? loginFailed(error.message) : error;
      });
      const expires_at = new Date(Date.now() + LOGIN_LIFETIME_MS).toISOString();
      this.#problem = null;
      this.#login = {
        id: login.loginId,
        shown: { verification_url: login.verificationUrl, user_code: login.userCode, expires_at },
        expiry: setTimeout(() => this.#change(() => this.#cancel(EXPIRED)), LOGIN_LIFETIME_MS).unref(),
      };
    });
  }

  cancelLogin(): Promise<Account> {
    return this.#change(() => this.#cancel(null));
  }

  logout(): Promise<Account> {
    return this.#change(async () => {
      await this.#cancel(null);
      await this.#api.logout();
      this.#identity = null;
      this.#problem = null;
    });
  }

  async usage(): Promise<Usage> {
    await this.require();
    const usage = await this.#api.usage().catch(async (error: unknown) => {
      if (!isUnauthorized(error)) throw error;
      // Codex renews a refused token for a turn, but not for this.
      await this.#change(async () => this.#takeRenewal() && this.#read({ refreshToken: true }));
      await this.require();
      return this.#api.usage();
    });
    this.#restsUntil = 0;
    return usage;
  }

  #takeRenewal(): boolean {
    if (performance.now() < this.#restsUntil) return false;
    this.#restsUntil = performance.now() + RENEWAL_REST_MS;
    return true;
  }

  /** Changes run one at a time, so a late notice cannot overtake the request that caused it. */
  #change(work: () => Promise<unknown>): Promise<Account> {
    const change = this.#lastChange.then(async () => {
      const before = JSON.stringify(this.current);
      await work();
      if (JSON.stringify(this.current) !== before) this.#feed.publish({ type: 'account.changed' });
      return this.current;
    });
    this.#lastChange = change.catch(() => {});
    return change;
  }

  async #read({ refreshToken = false } = {}): Promise<void> {
    clearTimeout(this.#recheck);
    try {
      let previous = this.#identity;
      let identity = await this.#api.identity({ refreshToken });
      if (this.#restore.signInUnchecked) {
        // A backup's sign-in may have been renewed or revoked since.
        previous = identity ?? previous;
        identity &&= await this.#api.identity({ refreshToken: true });
        this.#restore.signInChecked();
      }
      if (!identity && this.#isDamaged()) this.#problem = DAMAGED;
      else if (identity || previous === undefined) this.#problem = null;
      else if (previous) this.#problem = LAPSED;
      this.#identity = identity;
    } catch (error) {
      // Codex asks OpenAI, so this fails while the internet is down.
      if (this.#identity === undefined) this.#problem = problemOf(error);
      this.#recheck = setTimeout(() => this.refresh(), RECHECK_MS).unref();
    }
  }

  async #cancel(problem: Problem | null): Promise<void> {
    if (!this.#login) return;
    const { id } = this.#login;
    this.#endLogin(problem);
    // It fails only when Codex has gone, and the sign-in with it.
    await this.#api.cancelLogin(id).catch(() => {});
  }

  #endLogin(problem: Problem | null): void {
    clearTimeout(this.#login?.expiry);
    this.#login = undefined;
    this.#problem = problem;
  }
}
