import type { Audit } from '../../audit/audit.ts';
import type { Actor } from '../../contract/actor.ts';
import type { McpServer } from '../../contract/mcp.ts';
import type { McpPackage, NewMcpPackageServer } from '../../contract/mcp-packages.ts';
import { Refusal } from '../../contract/refusal.ts';
import type { Feed } from '../../events/feed.ts';
import { reconcile } from '../definitions.ts';
import type { Registry, SavedPackage, SavedServer } from '../registry.ts';
import type { Relay } from '../relay.ts';
import type { McpServers } from '../servers.ts';
import type { Packages } from './packages.ts';

export interface RevisionParts {
  packages: Packages;
  registry: Registry;
  relay: Relay;
  servers: McpServers;
  audit: Audit;
  feed: Feed;
}

const destinationOf = ({ name, revision, version }: McpPackage): SavedPackage => ({
  kind: 'package',
  name,
  revision,
  version,
});

const notPrepared = () =>
  new Refusal(409, 'mcp_revision_not_prepared', 'This version has not been checked yet. Check it first.');

/** Connects bundled packages, and moves a connection from one revision to another. */
export class Revisions {
  readonly #parts: RevisionParts;

  constructor(parts: RevisionParts) {
    this.#parts = parts;
  }

  /** Runs the package once, to list its tools. The connection is paused, and they are all off. */
  add({ name, revision }: NewMcpPackageServer, actor: Actor): Promise<McpServer> {
    const { packages, servers } = this.#parts;
    const destination = destinationOf(packages.get(revision));
    return servers.test(servers.save({ name, destination, credential: { kind: 'none' }, paused: true }, actor));
  }

  /** Tries a revision in a worker of its own, which serves no call. The connection carries on as it was. */
  async prepare(id: string, revision: string, actor: Actor): Promise<McpServer> {
    const { packages, registry, relay, servers, audit } = this.#parts;
    const { server, present } = this.#connection(id);
    const next = destinationOf(packages.get(revision));
    if (next.name !== present.name || revision === present.revision) {
      throw new Refusal(400, 'mcp_revision_unsuitable', `Choose another version of ${present.name}.`);
    }
    audit.record({
      actor,
      action: 'mcp.change',
      subject: `${server.policy_name}: check ${next.version} (${revision})`,
    });
    const tools = await relay.discover({ ...server, destination: next });
    // Another administrator may have swapped it in meanwhile.
    if (this.#connection(id).present.revision === revision) return servers.get(id);
    relay.leases.callOff(id);
    registry.update(id, { staged: { revision, version: next.version, tools } });
    return servers.get(id);
  }

  /** Swaps at once, or when the running calls have ended. */
  async apply(id: string, revision: string, actor: Actor): Promise<McpServer> {
    const { packages, relay, servers, audit, feed } = this.#parts;
    await packages.verified(revision);
    const { staged, policy_name } = this.#connection(id).server;
    if (staged?.revision !== revision) throw notPrepared();
    const subject = `${policy_name}: use ${staged.version} (${revision})`;
    audit.record({ actor, action: 'mcp.change', subject });
    let failure: unknown;
    relay.leases.swap(id, () => {
      try {
        this.#swap(id);
      } catch (error) {
        failure = error;
        audit.note({ actor: 'bridge', action: 'mcp.change', subject, outcome: 'failed' });
        feed.publish({ type: 'mcp.changed' });
      }
    });
    if (failure) throw failure;
    if (relay.leases.isSwapping(id)) feed.publish({ type: 'mcp.changed' });
    return servers.get(id);
  }

  discard(id: string): McpServer {
    const { registry, relay, servers } = this.#parts;
    relay.leases.callOff(id);
    registry.update(id, { staged: undefined });
    return servers.get(id);
  }

  /** One write, so that a revision is never saved with another's tools. */
  #swap(id: string): void {
    const { packages, registry, relay } = this.#parts;
    const { server, present } = this.#connection(id);
    if (!server.staged) throw notPrepared();
    const destination = { ...destinationOf(packages.get(server.staged.revision)), previous: present.revision };
    relay.disconnect(id);
    registry.update(id, { destination, tools: reconcile(server, server.staged.tools), staged: undefined });
  }

  #connection(id: string): { server: SavedServer; present: SavedPackage } {
    const server = this.#parts.registry.get(id);
    if (server.destination.kind === 'package') return { server, present: server.destination };
    throw new Refusal(400, 'mcp_not_a_package', 'Only a bundled package has versions.');
  }
}
