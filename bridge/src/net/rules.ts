import { lookup } from 'node:dns/promises';
import { isIP } from 'node:net';
import { canonical, classify } from './addresses.ts';
import { refuse } from './refusals.ts';

const MAX_URL_LENGTH = 4096;
const INTERNAL_NAME =
  /^[^.]*$|\.(localhost|localdomain|local|internal|intranet|private|corp|home|lan|arpa|hass\.io)$|(^|\.)fritz\.box$/;
const SYSTEM_NAME = /(^|\.)localhost$|^(supervisor|hassio|metadata)(\.local\.hass\.io|\.google\.internal)?$/;

/** What a check gives, and a registry keeps. */
export interface Destination {
  kind: 'public' | 'local';
  url: string;
  /** What the name led to at the check. A local server must stay within these; a public one may move. */
  addresses: string[];
}

export type Resolver = (name: string) => Promise<string[]>;

const systemResolver: Resolver = async (name) => (await lookup(name, { all: true })).map(({ address }) => address);

/** The name or address alone, without IPv6's brackets or a closing dot. */
export const hostOf = (url: URL) => url.hostname.replace(/^\[|\]$|\.+$/g, '');

function parseUrl(text: string): URL {
  const url = text.length <= MAX_URL_LENGTH ? URL.parse(text.trim()) : null;
  if (!url || !['http:', 'https:'].includes(url.protocol)) throw refuse('invalid_url');
  if (url.username || url.password) throw refuse('url_has_login');
  url.hash = '';
  return url;
}

/** What can be told of a public server's name without looking it up. */
export function checkPublicName(url: URL): void {
  if (isIP(hostOf(url))) throw refuse('name_required');
  if (INTERNAL_NAME.test(hostOf(url))) throw refuse('address_not_public');
}

/** Decides where the Bridge may connect. It only ever looks names up. */
export class AddressRules {
  readonly #house: () => readonly string[];
  readonly #resolve: Resolver;

  /** `house` gives the house's own addresses as they are now. */
  constructor(house: () => readonly string[], resolve = systemResolver) {
    this.#house = house;
    this.#resolve = resolve;
  }

  /** An HTTPS host name whose every address is public. */
  async checkPublic(text: string): Promise<Destination> {
    const url = parseUrl(text);
    checkPublicName(url);
    if (url.protocol !== 'https:') throw refuse('https_required');
    const { addresses, classes } = await this.#lookUp(url);
    if (classes.has('house')) throw refuse('address_in_house');
    if (classes.has('local') || classes.has('forbidden')) throw refuse('address_not_public');
    return { kind: 'public', url: url.href, addresses };
  }

  /** A name or address that leads only into the private network. Its addresses are for a person to approve. */
  async checkLocal(text: string): Promise<Destination> {
    const url = parseUrl(text);
    if (SYSTEM_NAME.test(hostOf(url))) throw refuse('address_forbidden');
    const { addresses, classes } = await this.#lookUp(url);
    if (classes.has('forbidden')) throw refuse('address_forbidden');
    if (classes.has('public') || classes.has('house')) throw refuse('address_not_local');
    return { kind: 'local', url: url.href, addresses };
  }

  /** Checks a saved destination again, and gives the addresses that may be dialled now. */
  async recheck(saved: Destination): Promise<string[]> {
    if (saved.kind === 'public') return (await this.checkPublic(saved.url)).addresses;
    const { addresses } = await this.checkLocal(saved.url);
    if (!addresses.every((address) => saved.addresses.includes(address))) throw refuse('address_changed');
    return addresses;
  }

  async #lookUp(url: URL) {
    const answers = isIP(hostOf(url)) ? [hostOf(url)] : await this.#resolve(url.hostname).catch(() => []);
    if (answers.length === 0) throw refuse('name_not_found');
    const classes = new Set(answers.map((address) => classify(address, this.#house())));
    return { classes, addresses: classes.has('forbidden') ? [] : [...new Set(answers.map(canonical))] };
  }
}
