import type { HomeStatus } from '../contract/home.ts';
import type { HomeMessage } from '../contract/link.ts';
import { Refusal } from '../contract/refusal.ts';
import type { Feed } from '../events/feed.ts';
import { applyDelta, type HomeSnapshot, joinParts } from './home-snapshot.ts';
import type { Args, Command, Operation, PhoneAction, RequestName, Result } from './wire/requests.ts';
import type { SnapshotDelta } from './wire/snapshot.ts';

export type { HomeSnapshot };

const TIMEOUT_MS = 60_000;
const MAX_REQUEST_BYTES = 8 * 1024 * 1024;
const MAX_RESTARTS = 3;
const OFFLINE: HomeStatus = {
  connected: false,
  access: 'off',
  time_zone: 'UTC',
  ha_version: '',
  app_logs: [],
  assist: [],
  broken: {},
};

interface Wire {
  send(message: string): void;
}

/**
 * Home Assistant, as the integration lets the Bridge see it. A request throws a `Refusal` with the integration's or
 * Home Assistant's own code. After `home_disconnected` or `home_timeout`, it is not known whether the request ran.
 */
export class Home {
  readonly #feed: Feed;
  readonly #listeners: ((status: HomeStatus) => void)[] = [];
  readonly #pending = new Map<number, PromiseWithResolvers<unknown>>();
  #wire: Wire | undefined;
  #status = OFFLINE;
  #offered = new Set<string>();
  #lastId = 0;
  #known: { revision: string; snapshot: HomeSnapshot } | undefined;
  #refreshed: Promise<unknown> = Promise.resolve();

  constructor(feed: Feed) {
    this.#feed = feed;
  }

  get status(): HomeStatus {
    return this.#status;
  }

  /** Calls back at each change of status, for the life of the process. */
  onStatus(listener: (status: HomeStatus) => void): void {
    this.#listeners.push(listener);
  }

  /** Whether the link is up, and each command or operation is within the ceiling and not broken. */
  works(...names: (Command | Operation)[]): boolean {
    return this.#status.access !== 'off' && names.every((name) => this.#offered.has(name));
  }

  /** Runs one of Home Assistant's WebSocket commands, if the integration's allow-list has it. */
  command<Name extends Command>(command: { type: Name } & Args<Name>, timeoutMs = TIMEOUT_MS): Promise<Result<Name>> {
    return this.#ask(command.type, { command }, timeoutMs);
  }

  /** Runs one of the integration's named operations. */
  operation<Name extends Operation>(operation: Name, args: Args<Name>, timeoutMs = TIMEOUT_MS): Promise<Result<Name>> {
    return this.#ask(operation, { operation, args }, timeoutMs);
  }

  /** Lists or notifies phones. This reveals nothing of the home to Codex, so it works under any ceiling. */
  phones<Name extends PhoneAction>(args: { action: Name } & Args<Name>, timeoutMs: number): Promise<Result<Name>> {
    return this.#ask(args.action, { type: 'phone_request', args }, timeoutMs);
  }

  /** The home as it is now. Only what changed since the last call crosses the link. */
  snapshot(): Promise<HomeSnapshot> {
    // One at a time, because each delta builds on the one before.
    const snapshot = this.#refreshed.then(async () => {
      const known = this.#known;
      const delta = await this.#deltaSince(known?.revision ?? null);
      this.#known = { revision: delta.revision, snapshot: applyDelta(known?.snapshot, delta) };
      return this.#known.snapshot;
    });
    this.#refreshed = snapshot.catch(() => {});
    return snapshot;
  }

  /** The link that last announced a status is the home. */
  receive(wire: Wire, message: HomeMessage): void {
    if (message.type === 'home_status') {
      if (wire !== this.#wire) this.#abandon();
      this.#wire = wire;
      this.#announce({ connected: true, ...message.status }, message.offered);
    } else if (wire === this.#wire) {
      const request = this.#pending.get(message.id);
      if (message.type === 'home_result') request?.resolve(message.result);
      else request?.reject(new Refusal(409, message.error.code, message.error.message));
    }
  }

  disconnect(wire: Wire): void {
    if (wire !== this.#wire) return;
    this.#abandon();
    this.#announce({ ...OFFLINE, time_zone: this.#status.time_zone }, []);
  }

  async #deltaSince(revision: string | null): Promise<SnapshotDelta> {
    const partSince = (since: string | null) => this.operation('snapshot', { since });
    let delta = await partSince(revision);
    let restarts = 0;
    while (delta.more) {
      const part = await partSince(delta.revision);
      // The integration starts afresh whenever a secret or what is hidden changes.
      if (part.whole && ++restarts > MAX_RESTARTS) {
        throw new Refusal(503, 'home_busy', 'The home kept changing while it was being read. Try again shortly.');
      }
      delta = joinParts(delta, part);
    }
    return delta;
  }

  #abandon(): void {
    this.#wire = undefined;
    this.#known = undefined;
    const lost = new Refusal(503, 'home_disconnected', 'The link to Home Assistant dropped before it answered.');
    for (const request of this.#pending.values()) request.reject(lost);
  }

  #announce(status: HomeStatus, offered: string[]): void {
    this.#status = status;
    this.#offered = new Set(offered);
    this.#feed.publish({ type: 'home.changed' });
    for (const listener of this.#listeners) listener(status);
  }

  async #ask<Name extends RequestName>(name: Name, body: object, timeoutMs: number): Promise<Result<Name>> {
    const answer = await this.#request(body, timeoutMs);
    const { checked } = await import('./wire/requests.ts');
    return checked(name, answer);
  }

  async #request(body: object, timeoutMs: number): Promise<unknown> {
    const wire = this.#wire;
    if (!wire) throw new Refusal(503, 'home_offline', 'Home Assistant is not connected. Try again when it is back.');
    const id = ++this.#lastId;
    const message = JSON.stringify({ type: 'home_request', id, ...body });
    if (Buffer.byteLength(message) > MAX_REQUEST_BYTES) {
      throw new Refusal(413, 'too_large', 'A request to Home Assistant can be 8 MiB at most.');
    }
    const request = Promise.withResolvers<unknown>();
    this.#pending.set(id, request);
    const overdue = setTimeout(() => {
      wire.send(JSON.stringify({ type: 'home_cancel', id }));
      request.reject(new Refusal(504, 'home_timeout', 'Home Assistant did not answer in time.'));
    }, timeoutMs).unref();
    try {
      wire.send(message);
      return await request.promise;
    } finally {
      clearTimeout(overdue);
      this.#pending.delete(id);
    }
  }
}
