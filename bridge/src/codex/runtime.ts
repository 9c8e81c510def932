import { EventEmitter } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Problem } from '../contract/common.ts';
import type { Log } from '../contract/log.ts';
import { problemOf, Refusal } from '../contract/refusal.ts';
import type { Health } from '../contract/system.ts';
import type { Feed } from '../events/feed.ts';
import { sandboxUnavailable } from '../sandbox/proof.ts';
import { installationOf } from '../settings/installation.ts';
import type { Paths } from '../settings/paths.ts';
import { VERSION } from '../settings/version.ts';
import { nextDelay } from './back-off.ts';
import { type Candidate, startCandidate } from './candidate.ts';
import type { CodexSetting } from './configuration.ts';
import { type AskPerson, type Connection, codexGone } from './connection.ts';
import { watchHeartbeat } from './heartbeat.ts';
import { forgetPolicy } from './policy.ts';
import type { Notification } from './protocol.ts';
import { signOutAlone } from './sign-out.ts';
import { Watch } from './watch.ts';

const STATUS_OF_CAUSE: Record<string, Health['status']> = {
  sandbox_unavailable: 'sandbox_unavailable',
  gate_skipped: 'sandbox_unavailable',
  workspace_policy: 'sandbox_unavailable',
  workspace_policy_unavailable: 'codex_unavailable',
};

interface Parts {
  paths: Paths;
  setting: CodexSetting;
  feed: Feed;
  log: Log;
  askPerson: AskPerson;
}

/** Keeps one proven Codex running. Nothing can reach a Codex whose proof has not passed. */
export class CodexRuntime extends EventEmitter<{ notification: [Notification]; ready: []; gone: [] }> {
  readonly #parts: Parts;
  readonly #stopping = new AbortController();
  #health: Health;
  #connection: Connection | undefined;
  #early: Candidate | undefined;
  #watch: Watch | undefined;
  /** A sign-out that waits for the moment between two starts of Codex. */
  #signingOut: PromiseWithResolvers<void> | undefined;
  #pause = new AbortController();
  #supervision: Promise<void> | undefined;

  constructor(parts: Parts) {
    super();
    this.#parts = parts;
    const { scriptedService, appStart } = parts.setting;
    const installation = installationOf(appStart);
    this.#health = { status: 'starting', cause: null, version: VERSION, scripted: !!scriptedService, installation };
  }

  get health(): Health {
    return this.#health;
  }

  /** The running Codex. Throws the reason when there is none. */
  get connection(): Connection {
    const { status, cause } = this.#health;
    if (status === 'ready' && this.#connection) return this.#connection;
    throw cause ? new Refusal(503, cause.code, cause.message) : codexGone();
  }

  /** `early` is a Codex that was started before this runtime existed. */
  start(early?: Candidate): void {
    this.#early = early;
    this.#supervision = this.#supervise();
  }

  /** Ends a Codex that no longer answers. Another starts in its place. */
  kill(): void {
    this.#connection?.kill();
  }

  /** Works in any health, since the account's own policy may be what keeps Codex from running. */
  async signOut(): Promise<void> {
    await this.#parts.setting.renewalRelay?.settle();
    if (this.#stopping.signal.aborted) throw codexGone();
    try {
      await this.connection.request('account/logout', undefined);
      forgetPolicy(this.#parts.paths);
    } catch {
      if (!this.#report('starting')) throw codexGone();
      this.#signingOut ??= Promise.withResolvers();
      this.kill();
      this.#pause.abort();
      await this.#signingOut.promise;
    }
  }

  async stop(): Promise<void> {
    this.#report('stopping');
    this.#stopping.abort();
    this.#pause.abort();
    await this.#connection?.close();
    await this.#supervision;
  }

  async #supervise(): Promise<void> {
    const { signal } = this.#stopping;
    let delay: number | undefined;
    while (!signal.aborted) {
      const began = performance.now();
      this.#pause = new AbortController();
      try {
        await this.#runOnce();
      } catch (error) {
        if (!this.#signingOut) this.#reportFailure(error);
      }
      // It may have been mended since, or be left from another account.
      if (this.#health.cause?.code.startsWith('workspace_policy')) this.#forgetPolicy();
      delay = nextDelay(performance.now() - began, this.#health.status, delay);
      await sleep(delay, undefined, { signal: this.#pause.signal }).catch(() => {});
      if (this.#signingOut) {
        const { resolve, reject } = this.#signingOut;
        await signOutAlone(this.#parts.paths, this.#parts.setting).then(resolve, reject);
        this.#signingOut = undefined;
        delay = undefined;
      }
    }
  }

  #forgetPolicy(): void {
    try {
      forgetPolicy(this.#parts.paths);
    } catch (err) {
      this.#parts.log.error({ err }, 'The saved workspace policy could not be removed');
    }
  }

  async #runOnce(): Promise<void> {
    const { paths, setting, log, askPerson } = this.#parts;
    const early = this.#early;
    this.#early = undefined;
    const { codex, proven } = early ?? startCandidate(paths, setting);
    codex.owner = {
      notify: (notification) => this.#forward(notification),
      askPerson,
      beforeWork: () => this.#watch?.look(),
    };
    this.#connection = codex;
    this.#watch = undefined;
    await proven;
    this.#watch = new Watch(codex, paths, setting, (error) => this.#refuse(codex, error));
    watchHeartbeat(codex, () => {
      log.warn({}, 'Codex no longer answers, and is being ended');
      codex.kill();
    });
    if (this.#report('ready')) this.emit('ready');
    await codex.closed;
    if (!codex.refusal && this.#report('starting') && !this.#signingOut)
      log.warn({}, 'Codex ended unexpectedly and will be restarted');
    this.emit('gone');
  }

  /** Its successor serves only once it has passed the proof. */
  #refuse(codex: Connection, error: unknown): void {
    const hasGone = error instanceof Refusal && error.code === 'codex_unavailable';
    if (hasGone || codex.refusal) return;
    const refusal = error instanceof Refusal ? error : sandboxUnavailable((error as Error).message);
    codex.refuse(refusal);
    this.#reportFailure(refusal);
  }

  #forward(notification: Notification): void {
    try {
      this.#watch?.receive(notification);
      this.emit('notification', notification);
    } catch (err) {
      this.#parts.log.error({ err, method: notification.method }, 'A notification from Codex could not be handled');
    }
  }

  #reportFailure(error: unknown): void {
    const known = error instanceof Refusal ? STATUS_OF_CAUSE[error.code] : undefined;
    const cause: Problem = known
      ? problemOf(error)
      : { code: 'codex_unavailable', message: `Codex could not start: ${(error as Error).message}` };
    if (this.#report(known ?? 'codex_unavailable', cause)) this.#parts.log.error({ code: cause.code }, cause.message);
  }

  /** Returns false once the Bridge is stopping, which is final. */
  #report(status: Health['status'], cause: Health['cause'] = null): boolean {
    if (this.#stopping.signal.aborted) return false;
    this.#health = { ...this.#health, status, cause };
    this.#parts.feed.publish({ type: 'health.updated', health: this.#health });
    return true;
  }
}
