import { css, html, LitElement, nothing } from 'lit';
import { customElement, property, query } from 'lit/decorators.js';
import { problemCallout } from '../../components/callout.ts';
import { Action, watch } from '../../components/element.ts';
import { pageStyles } from '../../components/page.ts';
import { base } from '../../components/styles.ts';
import type { Page, SearchHit } from '../../data/contract.ts';
import { formatDateTime } from '../../data/format.ts';
import { searchChats } from '../../data/organise.ts';
import { Resource } from '../../data/resource.ts';
import { paths } from '../../data/routes.ts';
import type { Session } from '../../data/session.ts';
import { t } from '../../strings/index.ts';
import { linkRow, linkRowStyles } from './link-rows.ts';

const TYPING_PAUSE_MS = 250;
const PAGE_SIZE = 30;

@customElement('cb-search')
class SearchScreen extends LitElement {
  @property({ attribute: false }) session!: Session;
  @query('input') private field!: HTMLInputElement;
  /** Kept in the address, so that Back returns to the same results. */
  #words = new URLSearchParams(location.search).get('q') ?? '';
  #pause: number | undefined;
  readonly #hits = new Resource(async () => (this.#words.trim() ? this.#fetch() : undefined));
  readonly #paging = new Action(this);

  constructor() {
    super();
    watch(this, () => [this.#hits]);
  }

  override firstUpdated(): void {
    this.field.value = this.#words;
    this.field.focus();
    this.#hits.load();
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    clearTimeout(this.#pause);
  }

  override render() {
    const { value: page, problem } = this.#hits;
    const count = page?.items.length;
    const found = count ? t('search.found', { count: count + (page.next_cursor ? '+' : '') }) : t('search.none');
    return html`<div class="page stack">
      <input class="field" type="search" maxlength="500" aria-label=${t('search.label')} placeholder=${t('search.label')} @input=${this.#typed}>
      <p class="muted" role="status">${page ? found : t('search.help')}</p>
      ${problemCallout(problem ?? this.#paging.problem, () => this.#hits.load())}
      <ul class="links">${page?.items.map((hit) => this.#row(hit))}</ul>
      ${page?.next_cursor ? html`<button class="button more" @click=${() => this.#more(page)}>${t('search.more')}</button>` : nothing}
    </div>`;
  }

  #row({ chat_id, chat_title, item_id, archived, snippet, match: [start, end], created_at }: SearchHit) {
    const when = formatDateTime(created_at, this.session.hass());
    const aside = archived ? `${t('organise.archived')} · ${when}` : when;
    if (!item_id) return linkRow(paths.chat(chat_id), chat_title, aside);
    const text = html`<p class="muted" dir="auto">${snippet.slice(0, start)}<mark>${snippet.slice(start, end)}</mark>${snippet.slice(end)}</p>`;
    return linkRow(`${paths.chat(chat_id)}/${item_id}`, chat_title, aside, text);
  }

  #typed(): void {
    clearTimeout(this.#pause);
    this.#pause = window.setTimeout(() => {
      this.#words = this.field.value;
      history.replaceState(history.state, '', `?${new URLSearchParams({ q: this.#words })}`);
      this.#paging.problem = undefined;
      this.#hits.load();
    }, TYPING_PAUSE_MS);
  }

  #fetch(cursor?: string | null): Promise<Page<SearchHit>> {
    return searchChats(this.session.api, this.#words, PAGE_SIZE, cursor ?? undefined);
  }

  #more(shown: Page<SearchHit>): void {
    const words = this.#words;
    this.#paging.run(async () => {
      const next = await this.#fetch(shown.next_cursor);
      if (words === this.#words && shown === this.#hits.value)
        this.#hits.set({ ...next, items: [...shown.items, ...next.items] });
    });
  }

  static override styles = [
    base,
    pageStyles,
    linkRowStyles,
    css`
      .stack { gap: 10px; }
      .links { margin: 0; }
      [role='status'] { padding: 0 10px; }
      mark { border-radius: 3px; background: color-mix(in srgb, var(--cb-warning) 30%, transparent); color: var(--cb-text); }
    `,
  ];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-search': SearchScreen;
  }
}
