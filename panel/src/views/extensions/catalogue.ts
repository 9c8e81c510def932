import { css, html, LitElement, nothing } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import { problemCallout } from '../../components/callout.ts';
import { Action } from '../../components/element.ts';
import { revealed } from '../../components/exact-text.ts';
import { fetched, whenLoaded } from '../../components/fetched.ts';
import { typed } from '../../components/fields.ts';
import type { CataloguePlugin, Page } from '../../data/contract.ts';
import { searchCatalogue } from '../../data/extensions.ts';
import type { Session } from '../../data/session.ts';
import { t } from '../../strings/index.ts';
import { button, extensionStyles } from './parts.ts';

const TYPING_PAUSE_MS = 250;
const PAGE_SIZE = 10;

/** Searches every marketplace, a page at a time. */
@customElement('cb-catalogue')
class Catalogue extends LitElement {
  @property({ attribute: false }) session!: Session;
  @property({ attribute: false }) review!: (plugin: CataloguePlugin) => void;
  #words = '';
  #pause: number | undefined;
  readonly #found = fetched(this, () => this.#fetch('0'), 'extensions.changed');
  readonly #paging = new Action(this);

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    clearTimeout(this.#pause);
  }

  override willUpdate(): void {
    const { value, problem } = this.#found;
    this.hidden = !this.#words && !problem && !value?.items.length;
  }

  override render() {
    const label = t('catalogue.search');
    return html`<section class="card">
      <h2>${t('catalogue.title')}</h2>
      <input class="field" type="search" maxlength="200" aria-label=${label} placeholder=${label} @input=${typed((words) => this.#search(words))}>
      ${whenLoaded(this.#found, (page) => this.#results(page))} ${problemCallout(this.#paging.problem)}
    </section>`;
  }

  #results(shown: Page<CataloguePlugin>) {
    const { items, next_cursor } = shown;
    if (!items.length) return html`<p class="muted" role="status">${t('catalogue.none')}</p>`;
    const more = (cursor: string) =>
      this.#paging.run(async () => {
        const words = this.#words;
        const next = await this.#fetch(cursor);
        if (words === this.#words && shown === this.#found.value)
          this.#found.set({ ...next, items: [...items, ...next.items] });
      });
    return html`<ul class="rows">${items.map((plugin) => this.#row(plugin))}</ul>
      ${next_cursor ? button(t('catalogue.more'), () => more(next_cursor)) : nothing}`;
  }

  #row(plugin: CataloguePlugin) {
    const { name, description, marketplace, category } = plugin;
    return html`<li class="row">
      <div class="grow">
        ${name}<small class="clamped">${revealed(description)}</small>
        <small>${revealed([marketplace, category].filter(Boolean).join(' · '))}</small>
      </div>
      <button class="button" aria-label=${t('catalogue.review_named', { name })} @click=${() => this.review(plugin)}>${t('catalogue.review')}</button>
    </li>`;
  }

  #search(words: string): void {
    clearTimeout(this.#pause);
    this.#pause = window.setTimeout(() => {
      this.#words = words;
      this.#found.load();
    }, TYPING_PAUSE_MS);
  }

  #fetch(cursor: string): Promise<Page<CataloguePlugin>> {
    return searchCatalogue(this.session.api, this.#words, PAGE_SIZE, cursor);
  }

  static override styles = [extensionStyles, css`:host([hidden]) { display: none; }`];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-catalogue': Catalogue;
  }
}
