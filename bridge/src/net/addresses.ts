import { isIP } from 'node:net';
import ipaddr from 'ipaddr.js';

type Address = ipaddr.IPv4 | ipaddr.IPv6;

/** `local` is RFC 1918 or a unique local IPv6 address. `house` is global, yet leads into the house. */
export type AddressClass = 'public' | 'local' | 'house' | 'forbidden';

const ranges = (...prefixes: string[]) => prefixes.map((prefix) => ipaddr.parseCIDR(prefix));

const GLOBAL_IPV6 = ranges('2000::/3');
// Clouds' metadata services that are not link-local.
const METADATA = ranges('168.63.129.16/32', 'fd00:ec2::/32', 'fd20:ce::254/128', 'fd00:c1::a9fe:a9fe/128');
// The Supervisor and its plug-ins. Other Apps come after them.
const SUPERVISOR = ranges('172.30.32.0/24', 'fd0c:ac1e:2100::/125');
// An App that shares the host's network answers here.
const APP_GATEWAY = ranges('172.30.32.1/32', 'fd0c:ac1e:2100::1/128');
// A network is at least this wide, even where DHCPv6 hands out single addresses.
const IPV6_LINK_BITS = 64;

const within = (address: Address, prefixes: [Address, number][]) =>
  prefixes.some(([base, bits]) => base.kind() === address.kind() && address.match(base, bits));

const onLink = (house: readonly string[]) =>
  ranges(...house).map(([base, bits]): [Address, number] => [base, Math.min(bits, IPV6_LINK_BITS)]);

/** One spelling for each address, with IPv4 unwrapped from IPv6. */
export const canonical = (address: string) => ipaddr.process(address).toString();

/** `house` lists the house's own addresses, each with the length of its prefix. */
export function classify(text: string, house: readonly string[]): AddressClass {
  if (!isIP(text) || text.includes('%')) return 'forbidden';
  const address = ipaddr.process(text);
  if (within(address, METADATA) || (within(address, SUPERVISOR) && !within(address, APP_GATEWAY))) return 'forbidden';
  const range = address.range();
  if (range === 'private' || range === 'uniqueLocal') return 'local';
  if (range !== 'unicast' || (address.kind() === 'ipv6' && !within(address, GLOBAL_IPV6))) return 'forbidden';
  return within(address, onLink(house)) ? 'house' : 'public';
}
