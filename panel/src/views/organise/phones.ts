import { css, html, LitElement } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import { problemCallout } from '../../components/callout.ts';
import { Action } from '../../components/element.ts';
import { fetched, whenLoaded } from '../../components/fetched.ts';
import { tick } from '../../components/fields.ts';
import { cardStyles } from '../../components/page.ts';
import { base } from '../../components/styles.ts';
import type { Phone } from '../../data/contract.ts';
import { fetchPhones, testPhone } from '../../data/phones.ts';
import type { Session } from '../../data/session.ts';
import { t } from '../../strings/index.ts';

/** Picks the phones that get approvals and questions. */
@customElement('cb-phones')
class Phones extends LitElement {
  @property({ attribute: false }) session!: Session;
  @property({ attribute: false }) chosen: string[] = [];
  /** Stores the choice, and hands it back through `chosen`. */
  @property({ attribute: false }) choose!: (ids: string[]) => Promise<void>;
  @state() private unsaved: string[] | undefined;
  @state() private outcome = '';
  readonly #phones = fetched(this, () => fetchPhones(this.session.api), 'home.changed');
  readonly #testing = new Action(this);

  override render() {
    const rows = (phones: Phone[]) =>
      phones.length ? phones.map((phone) => this.#row(phone, phones)) : html`<li>${t('phones.empty')}</li>`;
    return html`<section class="card">
      <div><h2>${t('phones.title')}</h2><p class="muted">${t('phones.help')}</p></div>
      ${whenLoaded(this.#phones, (phones) => html`<ul class="rows">${rows(phones)}</ul>`)}
      <p role="status" class="muted" .textContent=${this.outcome}></p>
      ${problemCallout(this.#testing.problem)}
    </section>`;
  }

  #row({ id, name, user, can_answer }: Phone, phones: Phone[]) {
    const chosen = this.unsaved ?? this.chosen;
    const isChosen = chosen.includes(id);
    const turn = async (on: boolean) => {
      const ids = phones.map((phone) => phone.id).filter((each) => (each === id ? on : chosen.includes(each)));
      this.unsaved = ids;
      await this.choose(ids);
      if (this.unsaved === ids) this.unsaved = undefined;
    };
    const test = () =>
      this.#testing.run(async () => {
        this.outcome = '';
        await testPhone(this.session.api, id);
        this.outcome = t('phones.sent', { name });
      });
    return html`<li class="row">
      ${tick(name, can_answer ? user : t('phones.cannot_answer'), isChosen, turn, !can_answer && !isChosen)}
      <button class="button" aria-label=${t('phones.test_named', { name })} ?disabled=${this.#testing.busy} @click=${test}>${t('phones.test')}</button>
    </li>`;
  }

  static override styles = [base, cardStyles, css`[role='status']:empty { position: absolute; }`];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-phones': Phones;
  }
}
