import { randomUUID } from 'node:crypto';
import { Refusal } from '../../contract/refusal.ts';
import type { Home } from '../../link/home.ts';
import type { Args, Result } from '../../link/wire/requests.ts';
import { withNamesakesPaired } from './namesakes.ts';

/** Helpers are listed here only when they are written in YAML. */
export type ItemKind = SourceItem['kind'];
export type SourceItem = Result<'yaml_list'>['items'][number] & {
  /** Only among namesakes with no id: the entity that has loaded this one, or null. */
  loadedAs?: string | null;
};
export type ItemRequest = Omit<Args<'yaml_plan'>['requests'][number], 'new_id'>;
export type ItemEdit = Extract<Result<'yaml_plan'>[number], { edit: unknown }>['edit'];
type Side = Args<'yaml_state'>['expected'];
type Listing = Omit<Result<'yaml_list'>, 'total' | 'items'> & { items: SourceItem[] };

/** A batch is written by one request, which must fit the link. */
export const MAX_SEALED_BYTES = 7 * 1024 * 1024;

const withNewId = (request: ItemRequest) => ({ ...request, new_id: randomUUID().replaceAll('-', '') });

/** Items in Home Assistant's YAML files. The integration cuts them out and in. */
export class HomeFiles {
  readonly #home: Pick<Home, 'operation'>;
  readonly #listings = new Map<ItemKind, Listing>();

  constructor(home: Pick<Home, 'operation'>) {
    this.#home = home;
  }

  async list(kind: ItemKind): Promise<SourceItem[]> {
    return (await this.listing(kind)).items;
  }

  async listing(kind: ItemKind): Promise<Listing> {
    const written = await this.#written(kind);
    return { ...written, items: await withNamesakesPaired(this.#home, kind, written.items) };
  }

  /** Always current, but items are fetched again only when one of them has changed. */
  async #written(kind: ItemKind): Promise<Listing> {
    const known = this.#listings.get(kind);
    const page = (offset: number) => this.#home.operation('yaml_list', { kind, offset, known: known?.version });
    const { version, items, problems, total } = await page(0);
    if (version === known?.version) return known;
    while (items.length < total) {
      const next = await page(items.length);
      if (next.version !== version) return this.#written(kind);
      items.push(...next.items);
    }
    const listing = { version, items, problems };
    this.#listings.set(kind, listing);
    return listing;
  }

  /**
   * Answers each request, and writes nothing. Refuses an unknown ref, broken YAML, a new tag, and an edit that would
   * alter anything else. With `validate`, also what Home Assistant does not accept.
   */
  async planAll(
    requests: ItemRequest[],
    options: Omit<Args<'yaml_plan'>, 'requests'>,
  ): Promise<(ItemEdit | Refusal)[]> {
    if (requests.length === 0) return [];
    const answers = await this.#home.operation('yaml_plan', { requests: requests.map(withNewId), ...options });
    if (
      answers.reduce((sum, answer) => sum + ('edit' in answer ? answer.edit.sealed.length : 0), 0) > MAX_SEALED_BYTES
    ) {
      throw new Refusal(413, 'too_large', 'That is too much for one change. Split it into several.');
    }
    return answers.map((answer) =>
      'edit' in answer ? answer.edit : new Refusal(409, answer.refused.code, answer.refused.message),
    );
  }

  /** Seals an edit that adds one side of `edit` again, secrets and all. Null unless its item is gone and has a place. */
  revived({ sealed }: ItemEdit, side: Side): Promise<string | null> {
    return this.#home.operation('yaml_revive', { sealed, side });
  }

  /** Items are compared by meaning. `expected` decides where both sides mean the same, and neither's text is there. */
  async statesOf(edits: ItemEdit[], expected: Side = 'before'): Promise<Result<'yaml_state'>> {
    if (edits.length === 0) return [];
    return this.#home.operation('yaml_state', { sealed: edits.map(({ sealed }) => sealed), expected });
  }

  /**
   * All or nothing: throws `stale` if any item has changed. Skips what is in place already. Revert a batch last edit
   * first. The caller reloads.
   */
  async write(moves: { edit: ItemEdit; to: Side }[]): Promise<void> {
    if (moves.length === 0) return;
    await this.#home.operation('yaml_write', { moves: moves.map(({ edit, to }) => ({ sealed: edit.sealed, to })) });
  }
}
