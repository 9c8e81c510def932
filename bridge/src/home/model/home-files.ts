import { randomUUID } from 'node:crypto';
import type { Home } from '../../link/home.ts';

/** Helpers are listed here only when they are written in YAML. */
export type ItemKind =
  | 'automation'
  | 'script'
  | 'scene'
  | 'template'
  | 'input_boolean'
  | 'input_button'
  | 'input_datetime'
  | 'input_number'
  | 'input_select'
  | 'input_text'
  | 'counter'
  | 'timer'
  | 'schedule';

export interface SourceItem {
  kind: ItemKind;
  /** Its id, or a script's or helper's key. Without one of its own, `@POSITION-HASH`. */
  ref: string;
  /** Relative to the configuration folder. */
  file: string;
  line: number;
  /** Its own keys and comments, unindented, with no dash or script key in front, and with secrets redacted. */
  text: string;
  hash: string;
  /** As Home Assistant reads it. A tag stays a string, such as `!secret wifi`. */
  config: Record<string, unknown>;
}

export interface ItemRequest {
  kind: ItemKind;
  /** Absent for a new item, which gets a fresh id whatever its text says. */
  ref?: string | undefined;
  /** In the form of `SourceItem.text`; null deletes. A redacted line that is left as it is keeps its real value. */
  text: string | null;
  /** For a new item: the key of a script or helper (else made from its name), and a file that holds its kind. */
  name?: string | undefined;
  file?: string | undefined;
}

/** Plain JSON, bound to one item's old and new content. Edits elsewhere in the file leave it valid. */
export interface ItemEdit {
  kind: ItemKind;
  /** The item's ref once applied; for a deletion, the one that it had. */
  ref: string;
  file: string;
  line: number;
  before: string | null;
  after: string | null;
  beforeConfig: Record<string, unknown> | null;
  afterConfig: Record<string, unknown> | null;
  /** The exact bytes, encrypted by the integration because they may hold secrets. Of no use to a model or a person. */
  sealed: string;
}

interface Listing {
  version: string;
  items: SourceItem[];
  /** A sentence for each file that had to be left out. */
  problems: string[];
}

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
    const page = (offset: number) =>
      this.#home.operation<Listing & { total: number }>('yaml_list', { kind, offset, known: known?.version });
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
