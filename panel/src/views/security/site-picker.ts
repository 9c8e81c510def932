import { css, html, LitElement, nothing } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import { live } from 'lit/directives/live.js';
import { problemCallout } from '../../components/callout.ts';
import { Action, watch } from '../../components/element.ts';
import { typed } from '../../components/fields.ts';
import { cardStyles } from '../../components/page.ts';
import { base } from '../../components/styles.ts';
import { Unsaved } from '../../components/unsaved.ts';
import type { Session } from '../../data/session.ts';
import { t } from '../../strings/index.ts';

/** People paste whole addresses, and a grant names only the site. */
function siteOf(address: string): string | undefined {
  try {
    const { hostname } = new URL(address.includes('://') ? address : `https://${address}`);
    return /^(?:www\.)?([\w.-]+\.[a-z][\w-]*)\.?$/.exec(hostname)?.[1];
  } catch {
    return undefined;
  }
}

/** Picks a site that the browser may open without asking. It shows nothing while the browser is off. */
@customElement('cb-site-picker')
class SitePicker extends LitElement {
  @property({ attribute: false }) session!: Session;
  @property({ attribute: false }) add!: (grant: { key: string; label: string }) => unknown;
  readonly #address = new Unsaved<string>(this, 'page', () => `site${location.pathname}`);
  readonly #adding = new Action(this);

  constructor() {
    super();
    watch(this, () => [this.session.capabilities]);
  }

  override render() {
    if (!this.session.capabilities.value?.browser.available) return nothing;
    return html`<form class="stack" @submit=${this.#submit}>
      <label for="site">${t('site_grant.label')}</label>
      <div class="fields">
        <input class="field" id="site" required autocomplete="off" autocapitalize="off" spellcheck="false"
          inputmode="url" placeholder=${t('site_grant.example')} .value=${live(this.#address.value ?? '')} @input=${typed(this.#address.keep)}>
        <button class="button">${t('site_grant.add')}</button>
      </div>
      ${problemCallout(this.#adding.problem)}
    </form>`;
  }

  async #submit(event: Event): Promise<void> {
    event.preventDefault();
    const site = siteOf(this.#address.value?.trim() ?? '');
    if (!site) {
      this.#adding.problem = { code: 'unknown_grant', message: t('site_grant.unknown') };
      return this.requestUpdate();
    }
    await this.#adding.run(async () => {
      await this.add({ key: `browser_site:${site}`, label: t('site_grant.granted', { site }) });
      this.#address.drop();
    });
  }

  static override styles = [
    base,
    cardStyles,
    css`
      :host { display: contents; }
      .fields { display: flex; align-items: center; gap: 8px; }
      .field { flex: 1; width: auto; min-width: 0; }
    `,
  ];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-site-picker': SitePicker;
  }
}
