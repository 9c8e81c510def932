import { mdiDeleteOutline, mdiRefresh } from '@mdi/js';
import { html, LitElement, nothing } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import { live } from 'lit/directives/live.js';
import { problemCallout } from '../../components/callout.ts';
import { Action } from '../../components/element.ts';
import { revealed } from '../../components/exact-text.ts';
import { fetched, whenLoaded } from '../../components/fetched.ts';
import { labelled, typed } from '../../components/fields.ts';
import { iconButton, spinner } from '../../components/icon.ts';
import { Unsaved } from '../../components/unsaved.ts';
import type { Api } from '../../data/api.ts';
import type { Marketplace } from '../../data/contract.ts';
import { addMarketplace, fetchMarketplaces, removeMarketplace, upgradeMarketplace } from '../../data/extensions.ts';
import { formatDateTime } from '../../data/format.ts';
import type { Session } from '../../data/session.ts';
import { t } from '../../strings/index.ts';
import { confirmRemoval, extensionStyles, submitted } from './parts.ts';

@customElement('cb-marketplaces')
class Marketplaces extends LitElement {
  @property({ attribute: false }) session!: Session;
  readonly #all = fetched(this, () => fetchMarketplaces(this.session.api), 'extensions.changed');
  readonly #url = new Unsaved<string>(this, 'page', () => 'marketplace');
  readonly #working = new Action(this);

  override render() {
    const { busy, problem } = this.#working;
    const add = () => this.#working.run(() => this.#send(addMarketplace, this.#url.value ?? '').then(this.#url.drop));
    return html`<section class="card">
      <div><h2>${t('marketplaces.title')}</h2><p class="muted">${t('marketplaces.help')}</p></div>
      ${whenLoaded(this.#all, (all) => (all.length ? html`<ul class="rows">${all.map((each) => this.#row(each))}</ul>` : nothing))}
      <form class="tight" @submit=${submitted(add)}>
        ${labelled(
          t('marketplaces.url'),
          html`<input class="field" required inputmode="url" autocomplete="off" autocapitalize="off" placeholder="https://"
            .value=${live(this.#url.value ?? '')} @input=${typed(this.#url.keep)}>`,
        )}
        ${problemCallout(problem)}
        <div class="actions">
          ${busy ? html`${spinner}<small role="status">${t('marketplaces.working')}</small>` : nothing}
          <button class="button" ?disabled=${busy}>${t('marketplaces.add')}</button>
        </div>
      </form>
    </section>`;
  }

  #row({ id, name, url, plugin_count, skipped_count, updated_at }: Marketplace) {
    const facts = [
      t('marketplaces.count', { count: plugin_count }),
      skipped_count && t('marketplaces.skipped', { count: skipped_count }),
      formatDateTime(updated_at, this.session.hass()),
    ];
    const remove = async () => {
      if (await confirmRemoval(this, name, t('marketplaces.remove_help')))
        this.#working.queue(() => this.#send(removeMarketplace, id));
    };
    return html`<li class="row">
      <div class="grow">${revealed(name)}<small>${url}</small><small>${facts.filter(Boolean).join(' · ')}</small></div>
      ${iconButton(mdiRefresh, t('marketplaces.upgrade', { name }), () => this.#working.queue(() => this.#send(upgradeMarketplace, id)))}
      ${iconButton(mdiDeleteOutline, t('extensions.remove_named', { name }), remove)}
    </li>`;
  }

  async #send(change: (api: Api, urlOrId: string) => Promise<unknown>, urlOrId: string): Promise<void> {
    await change(this.session.api, urlOrId);
    await this.#all.load();
  }

  static override styles = extensionStyles;
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-marketplaces': Marketplaces;
  }
}
