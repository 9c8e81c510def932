import { hash, randomUUID } from 'node:crypto';
import type { Machine } from '../../../codex_host_access_app/service/wire.ts';
import type { Audit } from '../audit/audit.ts';
import type { Actor } from '../contract/actor.ts';
import type { HostOffer, HostStatus } from '../contract/host.ts';
import { Refusal } from '../contract/refusal.ts';
import { classify } from '../net/addresses.ts';
import type { Hold } from '../store/restore.ts';
import { type HostProblem, hostRefusal } from './refusals.ts';
import type { HostGrant, HostStore } from './store.ts';
import { WARNING_REVISION, warningFor } from './warning.ts';

const MAX_OFFERS = 20;

const digestOf = ({ slug, key }: HostOffer) => hash('sha256', `${slug} ${key}`);

/** Which App is paired, and whether an administrator's consent to it holds. */
export class HostAccess {
  readonly #store: HostStore;
  readonly #audit: Audit;
  /** Only in memory, so that no backup holds a key. The integration repeats them on each new link. */
  readonly #offers = new Map<string, HostOffer>();

  constructor(store: HostStore, audit: Audit) {
    this.#store = store;
    this.#audit = audit;
    if (this.grant?.warning_revision !== WARNING_REVISION) this.#lapse('warning_changed');
  }

  /** The grant, unless it has lapsed. */
  get grant(): HostGrant | undefined {
    const { grant } = this.#store.consent;
    return grant && !grant.lapsed ? grant : undefined;
  }

  /** Why there is no consent. */
  get refusal(): Refusal | undefined {
    const { paired, grant } = this.#store.consent;
    const problem = paired ? (grant ? grant.lapsed : 'not_acknowledged') : 'not_paired';
    return problem ? hostRefusal(problem) : undefined;
  }

  /** As far as can be told without asking the App. */
  get unavailable(): Refusal | undefined {
    return this.refusal ?? (this.#pairedOffer() ? undefined : hostRefusal('unreachable'));
  }

  /** A review of the restore cannot bring it back: only the warning can. */
  get hold(): Hold {
    const suspend = () => this.#lapse('restored');
    return { kind: 'host', title: 'Host access', count: () => 0, suspend, resume() {}, discard() {} };
  }

  offer(offer: HostOffer): void {
    if (!offer.ip_address.startsWith('127.') && classify(offer.ip_address, []) !== 'local') {
      throw new Refusal(400, 'invalid_request', 'ip_address: an App has a private address.');
    }
    const isPaired = offer.slug === this.#store.consent.paired;
    if (!isPaired && !this.#offers.has(offer.slug) && this.#offers.size >= MAX_OFFERS) {
      throw new Refusal(409, 'too_many_offers', 'Too many Apps offer host access. Uninstall those you do not use.');
    }
    if (isPaired && this.grant?.companion !== digestOf(offer)) this.#lapse('other_app');
    this.#offers.set(offer.slug, offer);
    this.#store.announce();
  }

  pair(slug: string, actor: Actor): void {
    const { paired } = this.#store.consent;
    if (paired === slug) return;
    if (paired) throw new Refusal(409, 'host_already_paired', 'Another App is paired. Unpair that one first.');
    if (!this.#offers.has(slug)) throw hostRefusal('not_offered');
    this.#audit.record({ actor, action: 'host.pair', subject: slug });
    this.#store.save({ paired: slug, grant: null });
  }

  unpair(actor: Actor): void {
    const { paired } = this.#store.consent;
    if (!paired) return;
    this.#store.save({ paired: null, grant: null });
    this.#audit.note({ actor, action: 'host.unpair', subject: paired });
  }

  async acknowledge(warningId: string, actor: Actor): Promise<void> {
    const { offer, machine } = await this.#reach();
    const companion = digestOf(offer);
    const current = this.#pairedOffer();
    if (warningId !== warningFor(machine, companion).id || !current || digestOf(current) !== companion) {
      throw new Refusal(409, 'host_warning_outdated', 'This is not the current warning. Read it again.');
    }
    if (this.grant) return;
    this.#audit.record({ actor, action: 'host.acknowledge', subject: machine.name });
    const bound = { machine_id: machine.id, machine: machine.name, companion, warning_revision: WARNING_REVISION };
    const created = { created_by: actor.name ?? actor.id, created_at: new Date().toISOString() };
    this.#store.save({ grant: { id: randomUUID(), ...bound, ...created, lapsed: null } });
  }

  revoke(actor: Actor): void {
    this.#audit.note({ actor, action: 'host.revoke', subject: this.#store.consent.grant?.machine ?? 'host access' });
    this.#store.lapse('revoked');
  }

  /** Where a command may go now. Asks the App, since the machine may be another. */
  async require(): Promise<{ offer: HostOffer; machine: Machine }> {
    if (this.refusal) throw this.refusal;
    const reached = await this.#reach();
    if (this.refusal) throw this.refusal;
    return reached;
  }

  async status(): Promise<Omit<HostStatus, 'unconfirmed'>> {
    const reached = await this.#reach().catch((error: unknown) => {
      if (error instanceof Refusal) return error;
      throw error;
    });
    const failed = reached instanceof Refusal;
    return {
      offers: [...this.#offers.keys()],
      paired: this.#store.consent.paired,
      warning: failed ? null : warningFor(reached.machine, digestOf(reached.offer)),
      grant: this.grant ?? null,
      problem: (failed ? reached : this.refusal)?.problem ?? null,
    };
  }

  #pairedOffer(): HostOffer | undefined {
    return this.#offers.get(this.#store.consent.paired ?? '');
  }

  async #reach() {
    const offer = this.#pairedOffer();
    if (!offer) throw hostRefusal(this.#store.consent.paired ? 'unreachable' : 'not_paired');
    const machine = await (await import('./companion.ts')).identify(offer);
    if (this.grant?.machine_id !== machine.id) this.#lapse('other_machine');
    return { offer, machine };
  }

  #lapse(reason: HostProblem): void {
    const { grant } = this;
    if (!grant) return;
    this.#audit.note({ actor: 'bridge', action: 'host.lapse', subject: grant.machine, outcome: reason });
    this.#store.lapse(reason);
  }
}
