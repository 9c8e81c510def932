// The root of everything that loads only while MCP is on.
import type { Audit } from '../../audit/audit.ts';
import type { Refusal } from '../../contract/refusal.ts';
import type { Feed } from '../../events/feed.ts';
import type { Catalogue } from '../../gate/catalogue.ts';
import type { Grants } from '../../gate/grants.ts';
import type { HouseAddresses } from '../../link/house-addresses.ts';
import { AddressRules } from '../../net/rules.ts';
import { connectOverHttp } from './connect.ts';
import { SignIns } from './oauth/sign-ins.ts';
import { Tokens } from './oauth/tokens.ts';
import { mcpTools } from './provider.ts';
import type { Registry } from './registry.ts';
import { Relay } from './relay.ts';
import { McpServers } from './servers.ts';

export interface RelayParts {
  feed: Feed;
  audit: Audit;
  catalogue: Catalogue;
  grants: Grants;
  houseAddresses: HouseAddresses;
  started: AsyncDisposableStack;
}

export function startRelay(parts: RelayParts, registry: Registry, noLocal: Refusal | undefined) {
  const rules = new AddressRules(parts.houseAddresses.current);
  const tokens = new Tokens(registry, rules);
  const relay = new Relay({ ...parts, registry, connect: (server) => connectOverHttp(server, rules, tokens) });
  parts.started.defer(() => relay.close());
  parts.catalogue.register(mcpTools({ ...parts, registry, relay }));
  const shared = { ...parts, registry, relay, rules };
  return { servers: new McpServers({ ...shared, noLocal }), signIns: new SignIns(shared) };
}
