// Which addresses the browser may be sent to, and which it may connect to.
import { isIP } from 'node:net';
import type { HouseAddresses } from '../link/house-addresses.ts';
import { canonical } from '../net/addresses.ts';
import { type AddressRules, checkPublicName, hostOf } from '../net/rules.ts';
import { refuse } from './refusals.ts';

const WEB_PORTS = ['', '80', '443'];
// Remote access and webhooks of Home Assistant Cloud, whether or not the house has reported them.
const CLOUD = /(^|\.)nabu\.casa$/;
const HAS_SCHEME = /^[a-z][a-z\d+.-]*:(?!\d)/i;
const HOUSE_LOOKUP_MS = 60_000;

/** What one consent covers. Other subdomains often have other owners. */
export const siteOf = (url: URL) => hostOf(url).replace(/^www\.(?=.*\.)/, '');

export const isWeb = (url: URL | null): url is URL => url?.protocol === 'http:' || url?.protocol === 'https:';

export class Sites {
  readonly #rules: AddressRules;
  readonly #house: Pick<HouseAddresses, 'hosts'>;
  #known: { hosts: readonly string[]; until: number; addresses: Promise<string[]> } | undefined;

  constructor(rules: AddressRules, house: Pick<HouseAddresses, 'hosts'>) {
    this.#rules = rules;
    this.#house = house;
  }

  /** Checks an address by its text alone, because even looking a name up can carry data out. */
  parse(text: string): URL {
    const address = text.trim();
    const url = URL.parse(HAS_SCHEME.test(address) ? address : `https://${address}`);
    if (!isWeb(url) || url.username || url.password) throw refuse('browser_address');
    if (CLOUD.test(hostOf(url)) || this.#house.hosts().includes(hostOf(url))) throw refuse('browser_home_assistant');
    checkPublicName(url);
    if (!WEB_PORTS.includes(url.port)) throw refuse('browser_port');
    return url;
  }

  /** The addresses that may be dialled for `url` at this moment. */
  async addressesOf(url: URL): Promise<string[]> {
    const [addresses, own] = await Promise.all([this.#lookUp(url.hostname), this.#houseAddresses()]);
    if (addresses.some((address) => own.includes(address))) throw refuse('browser_home_assistant');
    return addresses;
  }

  async #lookUp(name: string): Promise<string[]> {
    return (await this.#rules.checkPublic(`https://${name}`)).addresses;
  }

  /** Where Home Assistant's own URLs lead, since anybody can point another name there. */
  #houseAddresses(): Promise<string[]> {
    const hosts = this.#house.hosts();
    if (this.#known?.hosts !== hosts || this.#known.until < Date.now()) {
      const found = hosts.map((host) => (isIP(host) ? [canonical(host)] : this.#lookUp(host).catch(() => [])));
      const addresses = Promise.all(found).then((lists) => lists.flat());
      this.#known = { hosts, until: Date.now() + HOUSE_LOOKUP_MS, addresses };
    }
    return this.#known.addresses;
  }
}
