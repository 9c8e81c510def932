import { css, html, LitElement, nothing } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import { problemCallout } from '../../components/callout.ts';
import { Action } from '../../components/element.ts';
import { exactTextStyles, revealed } from '../../components/exact-text.ts';
import { cardStyles } from '../../components/page.ts';
import { base } from '../../components/styles.ts';
import type { EntityView } from '../../data/contract.ts';
import { fetchEntityView } from '../../data/home.ts';
import type { Session } from '../../data/session.ts';
import { t } from '../../strings/index.ts';

/** Shows what Codex gets when it reads an entity. */
@customElement('cb-entity-view')
class EntityViewer extends LitElement {
  @property({ attribute: false }) session!: Session;
  @state() private view: EntityView | undefined;
  readonly #reading = new Action(this);

  override render() {
    const { states } = this.session.hass();
    const ids = Object.keys(states).sort();
    return html`<section class="card">
      <div><h2>${t('privacy.title')}</h2><p class="muted">${t('privacy.help')}</p></div>
      <form @submit=${this.#show}>
        <input class="field" name="entity" list="entities" required autocomplete="off" autocapitalize="off"
          spellcheck="false" aria-label=${t('privacy.entity')} placeholder=${t('privacy.example')}>
        <datalist id="entities">
          ${ids.map((id) => html`<option value=${id}>${states[id]?.attributes.friendly_name}</option>`)}
        </datalist>
        <button class="button">${t('privacy.show')}</button>
      </form>
      ${problemCallout(this.#reading.problem)}
      ${this.view ? this.#result(this.view) : nothing}
    </section>`;
  }

  #result({ entity_id, visibility, text }: EntityView) {
    return html`<p role="status">${t(`privacy.${visibility}`, { entity: entity_id })}</p>
      <pre class="exact">${revealed(JSON.stringify(JSON.parse(text), null, 2))}</pre>`;
  }

  readonly #show = (event: SubmitEvent) => {
    event.preventDefault();
    const typed = String(new FormData(event.target as HTMLFormElement).get('entity'));
    const id = typed.trim().toLowerCase();
    this.view = undefined;
    if (/^\w+\.\w+$/.test(id)) {
      this.#reading.queue(async () => {
        this.view = await fetchEntityView(this.session.api, id);
      });
      return;
    }
    this.#reading.problem = { code: 'invalid_request', message: t('privacy.not_an_id') };
    this.requestUpdate();
  };

  static override styles = [
    base,
    cardStyles,
    exactTextStyles,
    css`
      form { display: flex; flex-wrap: wrap; align-items: center; justify-content: end; gap: 8px; }
      .field { flex: 1 1 220px; width: auto; min-width: 0; }
      p { overflow-wrap: anywhere; }
    `,
  ];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-entity-view': EntityViewer;
  }
}
