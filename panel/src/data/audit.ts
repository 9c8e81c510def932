import type { Api } from './api.ts';
import { call, hex, type Query } from './client.ts';
import type { AuditFilter, AuditPage, SequencedEvent } from './contract.ts';
import { download } from './download.ts';
import type { FeedListener } from './feed.ts';
import type { Hass } from './hass.ts';
import { Resource } from './resource.ts';

/** A busy turn adds entries in bursts, which share one request. */
const BURST_MS = 300;

export type Filters = Pick<AuditFilter, 'q' | 'kind' | 'verdict' | 'chat_id'>;

export const isFiltered = (filters: Filters) => Object.values(filters).some(Boolean);

/** A field that was emptied filters nothing. */
const queryOf = (filters: Filters): Query<'GET audit/export'> =>
  Object.fromEntries(
    Object.entries(filters).flatMap(([name, value]) =>
      value ? [name === 'q' ? ['q_hex', hex(value)] : [name, value]] : [],
    ),
  );

export const exportAudit = (hass: Hass, filters: Filters) =>
  download(hass, 'GET audit/export', { query: isFiltered(filters) ? queryOf(filters) : undefined });

/** The entries that match the filters. It grows at both ends, and asks only when the Bridge announces an entry. */
export class AuditEntries implements FeedListener {
  filters: Filters = {};
  readonly shown = new Resource(() => this.#page());
  readonly #api: () => Api;
  #loading = Promise.resolve();
  #updating = Promise.resolve();
  #isDue = false;

  constructor(api: () => Api) {
    this.#api = api;
  }

  show(filters: Filters): void {
    this.filters = filters;
    this.#loading = this.shown.load();
  }

  connected(): void {
    this.#updateSoon();
  }

  receive({ type }: SequencedEvent): void {
    if (type === 'audit.appended') this.#updateSoon();
  }

  async addOlder(): Promise<void> {
    const { filters } = this;
    await this.#loading;
    const cursor = this.shown.value?.next_cursor;
    if (!cursor) return;
    const { items, next_cursor } = await this.#page({ cursor });
    const page = this.shown.value;
    if (filters !== this.filters || page?.next_cursor !== cursor) return;
    this.shown.set({ ...page, items: [...page.items, ...items], next_cursor });
  }

  #updateSoon(): void {
    if (this.#isDue) return;
    this.#isDue = true;
    this.#updating = this.#updating.then(async () => {
      await new Promise((resolve) => setTimeout(resolve, BURST_MS));
      this.#isDue = false;
      // What is shown stays, and the next entry or connection asks for the same stretch again.
      await this.#addNewer().catch(() => {});
    });
  }

  async #addNewer(): Promise<void> {
    const { filters } = this;
    await this.#loading;
    const known = this.shown.value;
    if (!known || this.shown.problem) return this.show(this.filters);
    const after = Math.max(known.newest, known.items[0]?.seq ?? 0);
    const { items, newest, next_cursor } = await this.#page({ after });
    const page = this.shown.value;
    if (filters !== this.filters || !page) return;
    // More than a page would leave a gap, and a shorter log has been restored from a backup.
    if (next_cursor || newest < known.newest) return this.show(filters);
    this.shown.set({ ...page, newest, items: [...items, ...page.items] });
  }

  #page(range?: { cursor: string } | { after: number }): Promise<AuditPage> {
    return call(this.#api(), 'GET audit', { query: { ...queryOf(this.filters), ...range } });
  }
}
