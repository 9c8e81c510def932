import { randomUUID } from 'node:crypto';
import type * as z from 'zod';
import type { Audit } from '../audit/audit.ts';
import type { Actor } from '../contract/actor.ts';
import type { McpEndpoint, McpPreview, McpServer, McpServerPatch, NewMcpServer } from '../contract/mcp.ts';
import type { McpPackage } from '../contract/mcp-packages.ts';
import { Refusal } from '../contract/refusal.ts';
import type { AddressRules, Destination } from '../net/rules.ts';
import { cleanCredential } from './credentials.ts';
import { serverPolicyName, withChoices } from './definitions.ts';
import { isActive, type Registry, type SavedServer } from './registry.ts';
import type { Relay } from './relay.ts';
import { originOf, viewOf, warningsOf } from './view.ts';

const MAX_SERVERS = 16;

interface Parts {
  registry: Registry;
  relay: Relay;
  rules: AddressRules;
  audit: Audit;
  /** Set unless local servers are allowed. */
  noLocal: Refusal | undefined;
  /** The same for packages. */
  noPackages: Refusal | undefined;
  bundled: McpPackage[];
}

/** What an administrator does with MCP servers. */
export class McpServers {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  list(): McpServer[] {
    return this.#parts.registry.list().map(({ id }) => this.get(id));
  }

  get(id: string): McpServer {
    const { registry, relay, bundled } = this.#parts;
    return viewOf(registry.get(id), { health: relay.healthOf(id), bundled, isSwapping: relay.leases.isSwapping(id) });
  }

  async preview(endpoint: McpEndpoint): Promise<McpPreview> {
    const destination = await this.#check(endpoint);
    const { url, addresses } = destination;
    return { origin: new URL(url).origin, addresses, warnings: warningsOf(destination) };
  }

  async add(given: z.output<typeof NewMcpServer>, actor: Actor): Promise<McpServer> {
    const { name, reach, acknowledged_addresses: acknowledged = [] } = given;
    const credential = cleanCredential(given.credential, reach);
    const destination = await this.#check(given);
    if (reach === 'local' && !destination.addresses.every((address) => acknowledged.includes(address))) {
      const message = 'Check the address of this server on your network, and confirm that Codex may use it.';
      throw new Refusal(400, 'acknowledgement_required', message);
    }
    return this.test(this.save({ name, destination, credential, paused: false }, actor));
  }

  /** Gives the new server's id. */
  save(server: Pick<SavedServer, 'name' | 'destination' | 'credential' | 'paused'>, actor: Actor): string {
    const { registry, audit } = this.#parts;
    const { name, destination } = server;
    const others = registry.list();
    if (others.length >= MAX_SERVERS) {
      throw new Refusal(409, 'too_many_servers', `There can be ${MAX_SERVERS} MCP servers. Remove one first.`);
    }
    if (others.some((other) => other.name.toLowerCase() === name.toLowerCase())) {
      throw new Refusal(409, 'name_taken', 'Another MCP server has this name. Choose a different one.');
    }
    const id = randomUUID();
    const taken = others.map((other) => other.policy_name);
    const policy_name = serverPolicyName(name, taken);
    audit.record({ actor, action: 'mcp.add', subject: `${policy_name}: ${destination.kind}, ${originOf(server)}` });
    const created_at = new Date().toISOString();
    registry.add({ ...server, id, policy_name, held: false, tools: [], created_at });
    return id;
  }

  async update(id: string, patch: McpServerPatch, actor: Actor): Promise<McpServer> {
    const { registry, relay, audit } = this.#parts;
    const server = registry.get(id);
    if (server.held && patch.paused === false) {
      throw new Refusal(409, 'restore_pending', 'This server came back with a backup. Review the restore first.');
    }
    const { kind } = server.destination;
    if (kind === 'package' && patch.paused === false && this.#parts.noPackages) throw this.#parts.noPackages;
    const credential = patch.credential && cleanCredential(patch.credential, kind);
    const tools = withChoices(server.tools, patch.tools ?? []);
    // Otherwise the next call would go out with no credential at all.
    const losesCredential = credential?.kind === 'none' && server.credential.kind !== 'none';
    const paused = patch.paused ?? (server.paused || losesCredential);

    const changes = [
      ...(paused === server.paused ? [] : [paused ? 'paused' : 'resumed']),
      ...(credential ? [`credential ${credential.kind}`] : []),
      ...tools.flatMap(({ policy_name, use }, at) => (use === server.tools[at]?.use ? [] : `${policy_name} ${use}`)),
    ];
    const resumes = server.paused && !paused;
    const widens = resumes || (credential && !losesCredential) || patch.tools?.some(({ use }) => use !== 'off');
    for (const change of changes) {
      // Taking something away has to work even when the log cannot be written.
      audit[widens ? 'record' : 'note']({ actor, action: 'mcp.change', subject: `${server.policy_name}: ${change}` });
    }
    registry.update(id, { paused, tools, ...(credential && { credential, oauth: undefined }) });
    if (paused || credential) relay.disconnect(id);
    return (resumes || credential) && isActive(registry.get(id)) ? this.test(id) : this.get(id);
  }

  async test(id: string): Promise<McpServer> {
    await this.#parts.relay.test(id);
    return this.get(id);
  }

  remove(id: string, actor: Actor): McpServer {
    const { registry, relay, audit } = this.#parts;
    const removed = this.get(id);
    relay.leases.callOff(id);
    relay.disconnect(id);
    registry.remove((server) => server.id === id);
    audit.note({ actor, action: 'mcp.remove', subject: removed.policy_name });
    return removed;
  }

  #check({ url, reach }: McpEndpoint): Promise<Destination> {
    const { rules, noLocal } = this.#parts;
    if (reach === 'public') return rules.checkPublic(url);
    if (noLocal) throw noLocal;
    return rules.checkLocal(url);
  }
}
