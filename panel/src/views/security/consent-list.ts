import { css, html, LitElement, nothing } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import { repeat } from 'lit/directives/repeat.js';
import { problemCallout } from '../../components/callout.ts';
import { Action } from '../../components/element.ts';
import { exactTextStyles, revealed } from '../../components/exact-text.ts';
import { cardStyles } from '../../components/page.ts';
import { base } from '../../components/styles.ts';
import type { Session } from '../../data/session.ts';
import { t } from '../../strings/index.ts';
import { unconfirmedCallout } from '../host/revocation.ts';
import { type Consent, consentsFor } from './consents.ts';

@customElement('cb-consents')
class ConsentList extends LitElement {
  @property({ attribute: false }) session!: Session;
  readonly #consents = consentsFor(this);
  readonly #ending = new Action(this);

  override render() {
    const sources = this.#consents.sources();
    const failed = sources.filter(({ problem }) => problem);
    const isLoading = sources.some(({ value, problem }) => value === undefined && !problem);
    const all = this.#consents.all();
    return html`<section class="card">
      <div><h2>${t('consents.title')}</h2><p class="muted">${t('consents.help')}</p></div>
      ${problemCallout(failed[0]?.problem, () => failed.map((source) => source.load()))}
      ${problemCallout(this.#ending.problem)}
      ${unconfirmedCallout(this.#consents.host.value?.unconfirmed ?? [])}
      <ul class="rows">
        ${repeat(
          all,
          ({ id }) => id,
          (consent) => this.#row(consent),
        )}
        ${isLoading ? html`<li class="muted">${t('common.loading')}</li>` : nothing}
        ${isLoading || all.length + failed.length > 0 ? nothing : html`<li>${t('consents.empty')}</li>`}
      </ul>
    </section>`;
  }

  #row({ name, allows, ending, end }: Consent) {
    const label = `${ending}: ${name}`;
    return html`<li class="row">
      <div class="grow"><span dir="auto">${revealed(name)}</span><small>${allows}</small></div>
      ${
        typeof end === 'string'
          ? html`<a class="button" aria-label=${label} href=${end}>${ending}</a>`
          : html`<button class="button" aria-label=${label} @click=${() => this.#ending.queue(end)}>${ending}</button>`
      }
    </li>`;
  }

  static override styles = [base, cardStyles, exactTextStyles, css`.button { flex: none; }`];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-consents': ConsentList;
  }
}
