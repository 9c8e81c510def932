import { EventEmitter } from 'node:events';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Log } from '../contract/log.ts';
import { Refusal } from '../contract/refusal.ts';
import type { Health } from '../contract/system.ts';
import type { Feed } from '../events/feed.ts';
import { killOrphanedSandboxes } from '../sandbox/orphans.ts';
import { sandboxUnavailable } from '../sandbox/proof.ts';
import type { Paths } from '../settings/paths.ts';
import { VERSION } from '../settings/version.ts';
import { nextDelay } from './back-off.ts';
import type { CodexSetting } from './configuration.ts';
import { Connection, codexGone } from './connection.ts';
import { watchHeartbeat } from './heartbeat.ts';
import { prepareLaunch } from './launch.ts';
import type { Notification } from './protocol.ts';
import { discardTraceLog } from './trace-log.ts';
import { verifyCodex } from './verify.ts';

/** Bulky, unused, or holding command output. */
const UNWANTED_NOTIFICATIONS: Notification['method'][] = [
  'item/commandExecution/outputDelta',
  'item/fileChange/outputDelta',
  'item/reasoning/textDelta',
  'turn/diff/updated',
  'hook/started',
];

interface Parts {
  paths: Paths;
  setting: CodexSetting;
  feed: Feed;
  log: Log;
}

/** Keeps one proven Codex running. Nothing can reach a Codex whose proof has not passed. */
export class CodexRuntime extends EventEmitter<{ notification: [Notification]; ready: []; gone: [] }> {
  readonly #parts: Parts;
  readonly #stopping = new AbortController();
  #health: Health;
  #connection: Connection | undefined;
  #supervision: Promise<void> | undefined;

  constructor(parts: Parts) {
    super();
    this.#parts = parts;
    this.#health = { status: 'starting', cause: null, version: VERSION, scripted: !!parts.setting.scriptedService };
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

  start(): void {
    this.#supervision = this.#supervise();
  }

  /** Ends a Codex that no longer answers. Another starts in its place. */
  kill(): void {
    this.#connection?.kill();
  }

  async stop(): Promise<void> {
    this.#report('stopping');
    this.#stopping.abort();
    await this.#connection?.close();
    await this.#supervision;
  }

  async #supervise(): Promise<void> {
    const { signal } = this.#stopping;
    let delay: number | undefined;
    while (!signal.aborted) {
      const began = performance.now();
      try {
        await this.#runOnce();
      } catch (error) {
        this.#reportFailure(error);
      }
      delay = nextDelay(performance.now() - began, this.#health.status, delay);
      await sleep(delay, undefined, { signal }).catch(() => {});
    }
  }

  async #runOnce(): Promise<void> {
    const { paths, setting, log } = this.#parts;
    const codex = new Connection(prepareLaunch(paths, setting), (notification) => this.#forward(notification));
    this.#connection = codex;
    try {
      await codex.request('initialize', {
        clientInfo: { name: 'codex_bridge', title: 'Codex Bridge', version: VERSION },
        capabilities: {
          experimentalApi: true,
          requestAttestation: false,
          optOutNotificationMethods: UNWANTED_NOTIFICATIONS,
        },
      });
      codex.send({ method: 'initialized' });
      discardTraceLog(paths.codexHome);
      await verifyCodex(codex, paths, setting);
      killOrphanedSandboxes([paths.scratch, join(paths.proof, 'run'), paths.codexRequirements]);
    } catch (error) {
      codex.kill();
      const lastWords = await codex.closed;
      if (!(error instanceof Refusal && error.code === 'codex_unavailable')) throw error;
      throw lastWords.startsWith('bwrap')
        ? sandboxUnavailable(lastWords)
        : new Error(lastWords || 'it gave no reason.');
    }
    watchHeartbeat(codex, () => {
      log.warn({}, 'Codex no longer answers, and is being ended');
      codex.kill();
    });
    if (this.#report('ready')) this.emit('ready');
    await codex.closed;
    if (this.#report('starting')) log.warn({}, 'Codex ended unexpectedly and will be restarted');
    this.emit('gone');
  }

  #forward(notification: Notification): void {
    try {
      this.emit('notification', notification);
    } catch (err) {
      this.#parts.log.error({ err, method: notification.method }, 'A notification from Codex could not be handled');
    }
  }

  #reportFailure(error: unknown): void {
    const sandbox = error instanceof Refusal && error.code === 'sandbox_unavailable';
    const status = sandbox ? 'sandbox_unavailable' : 'codex_unavailable';
    const { message } = error as Error;
    const cause = { code: status, message: sandbox ? message : `Codex could not start: ${message}` };
    if (this.#report(status, cause)) this.#parts.log.error({ code: status }, cause.message);
  }

  /** Returns false once the Bridge is stopping, which is final. */
  #report(status: Health['status'], cause: Health['cause'] = null): boolean {
    if (this.#stopping.signal.aborted) return false;
    this.#health = { ...this.#health, status, cause };
    this.#parts.feed.publish({ type: 'health.updated', health: this.#health });
    return true;
  }
}
