// The root of everything that loads only while MCP is on.
import type { Audit } from '../audit/audit.ts';
import type { Refusal } from '../contract/refusal.ts';
import type { Feed } from '../events/feed.ts';
import type { HouseAddresses } from '../link/house-addresses.ts';
import { AddressRules } from '../net/rules.ts';
import type { Workers } from '../workers/workers.ts';
import { connectOverHttp } from './connect.ts';
import { SignIns } from './oauth/sign-ins.ts';
import { Tokens } from './oauth/tokens.ts';
import { mcpTools } from './provider.ts';
import type { Registry, SavedServer } from './registry.ts';
import { Relay } from './relay.ts';
import { McpServers } from './servers.ts';
import type { Connection } from './session.ts';
import type { PackagesPlace } from './stdio/start.ts';

export interface RelayParts extends PackagesPlace {
  feed: Feed;
  audit: Audit;
  houseAddresses: HouseAddresses;
  workers: Workers | undefined;
}

/** Why a kind of server is not allowed, where it is not. */
interface Limits {
  noLocal: Refusal | undefined;
  noPackages: Refusal | undefined;
}

export async function startRelay(parts: RelayParts, registry: Registry, limits: Limits) {
  const rules = new AddressRules(parts.houseAddresses.current);
  const tokens = new Tokens(registry, rules);
  const { feed, audit, workers } = parts;
  const stdio =
    workers && !limits.noPackages ? (await import('./stdio/start.ts')).openStdio(parts, workers) : undefined;

  function connect(server: SavedServer): Connection {
    const { destination } = server;
    if (destination.kind !== 'package') return connectOverHttp({ ...server, destination }, rules, tokens);
    if (!stdio) throw limits.noPackages;
    return stdio.connect(destination.revision);
  }

  const relay = new Relay({ feed, audit, registry, connect });
  const { noLocal, noPackages } = limits;
  const bundled = stdio?.packages.list() ?? [];
  const servers = new McpServers({ audit, registry, relay, rules, noLocal, noPackages, bundled });
  return {
    servers,
    signIns: new SignIns({ audit, registry, relay, rules }),
    stdio,
    revisions: stdio?.revisions({ feed, audit, registry, relay, servers }),
    tools: mcpTools({ registry, relay }),
    close: () => relay.close(),
  };
}
