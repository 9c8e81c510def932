import type { Account } from '../contract/account.ts';
import type { Actor } from '../contract/actor.ts';
import type { Database } from '../store/database.ts';
import type { Audit } from './audit.ts';
import { LastSeen } from './last-seen.ts';

/** Audits each change of the ChatGPT sign-in by comparing states, since not every change is asked for. */
export class SignInAudit {
  readonly #audit: Audit;
  readonly #seen: LastSeen<string | null>;
  #signingIn: Actor | undefined;
  #signingOut: Actor | undefined;

  constructor(db: Database, audit: Audit) {
    this.#audit = audit;
    this.#seen = new LastSeen(db, 'account');
  }

  /** The sign-in ends later, at OpenAI, and is credited to whoever began it. */
  async signIn(actor: Actor, start: () => Promise<Account>): Promise<Account> {
    const account = await start();
    if (account.status === 'signing_in') this.#signingIn ??= actor;
    return account;
  }

  signOut(actor: Actor, end: () => Promise<Account>): Promise<Account> {
    this.#signingOut = actor;
    return end().finally(() => {
      this.#signingOut = undefined;
    });
  }

  observe({ status, email, problem }: Account): void {
    if (status === 'unknown' || status === 'signing_in') return;
    const beganBy = this.#signingIn;
    this.#signingIn = undefined;
    const now = status === 'signed_in' ? (email ?? 'ChatGPT account') : null;
    const before = this.#seen.swap(now) ?? null;
    if (now === before) return;
    const audit = this.#audit;
    if (now && before) {
      audit.note({ actor: beganBy ?? 'bridge', action: 'account.switch', subject: `From ${before} to ${now}` });
    } else if (now) {
      const outcome = beganBy ? null : 'found_signed_in';
      audit.note({ actor: beganBy ?? 'bridge', action: 'account.sign_in', subject: now, outcome });
    } else if (before && this.#signingOut) {
      audit.note({ actor: this.#signingOut, action: 'account.sign_out', subject: before });
    } else if (before) {
      audit.note({ actor: 'bridge', action: 'account.lapse', subject: before, outcome: problem?.code ?? null });
    }
  }
}
