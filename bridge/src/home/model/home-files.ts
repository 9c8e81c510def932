import { randomUUID } from 'node:crypto';
import type { Home } from '../../link/home.ts';
import type { Args, Result } from '../../link/wire/requests.ts';

/** Helpers are listed here only when they are written in YAML. */
export type ItemKind = SourceItem['kind'];
export type SourceItem = Listing['items'][number];
export type ItemRequest = Omit<Args<'yaml_plan'>, 'new_id'>;
export type ItemEdit = Result<'yaml_plan'>;
type Listing = Omit<Result<'yaml_list'>, 'total'>;

const withNewId = (request: ItemRequest) => ({ ...request, new_id: randomUUID().replaceAll('-', '') });

/** Items in Home Assistant's YAML files. Whole files never cross the link: the integration cuts items out and in. */
export class HomeFiles {
  readonly #home: Pick<Home, 'operation'>;
  readonly #listings = new Map<ItemKind, Listing>();

  constructor(home: Pick<Home, 'operation'>) {
    this.#home = home;
  }

  async list(kind: ItemKind): Promise<SourceItem[]> {
    return (await this.listing(kind)).items;
  }

  /** Always current, but items are fetched again only when one of them has changed. */
  async listing(kind: ItemKind): Promise<Listing> {
    const known = this.#listings.get(kind);
    const page = (offset: number) => this.#home.operation('yaml_list', { kind, offset, known: known?.version });
    const { version, items, problems, total } = await page(0);
    if (version === known?.version) return known;
    while (items.length < total) {
      const next = await page(items.length);
      if (next.version !== version) return this.listing(kind);
      items.push(...next.items);
    }
    const listing = { version, items, problems };
    this.#listings.set(kind, listing);
    return listing;
  }

  /** Writes nothing. Refuses an unknown ref, broken YAML, a new tag, and an edit that would alter anything else. */
  plan(request: ItemRequest): Promise<ItemEdit> {
    return this.#home.operation('yaml_plan', withNewId(request));
  }

  /** Throws what `plan` would, or `invalid_config` with Home Assistant's own reason. */
  async validate(kind: ItemKind, ref: string | undefined, text: string): Promise<void> {
    await this.#home.operation('yaml_validate', withNewId({ kind, ref, text }));
  }

  /** Does nothing if already applied, and throws `stale` if the item has changed. The caller reloads. */
  async apply({ sealed }: ItemEdit): Promise<void> {
    await this.#home.operation('yaml_write', { sealed, to: 'after' });
  }

  /** The reverse of `apply`. Revert a batch last edit first. */
  async revert({ sealed }: ItemEdit): Promise<void> {
    await this.#home.operation('yaml_write', { sealed, to: 'before' });
  }

  stateOf({ sealed }: ItemEdit): Promise<'before' | 'after' | 'changed'> {
    return this.#home.operation('yaml_state', { sealed });
  }
}
