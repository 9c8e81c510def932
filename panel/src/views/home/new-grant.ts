import { css, html, LitElement, nothing } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import { confirm } from '../../components/confirm.ts';
import { fetched } from '../../components/fetched.ts';
import { cardStyles } from '../../components/page.ts';
import { base } from '../../components/styles.ts';
import { fetchHome } from '../../data/home.ts';
import { addGrant } from '../../data/security.ts';
import type { Session } from '../../data/session.ts';
import { t } from '../../strings/index.ts';
import './grant-picker.ts';
import type { PickedGrant } from './grant-picker.ts';

/** Gives a standing grant for the home, which holds in every chat. */
@customElement('cb-new-home-grant')
class NewHomeGrant extends LitElement {
  @property({ attribute: false }) session!: Session;
  readonly #home = fetched(this, () => fetchHome(this.session.api), 'home.changed');

  override render() {
    const access = this.#home.value?.access ?? 'off';
    if (access === 'off') return nothing;
    return html`<section class="card">
      <div><h2>${t('home_grant.title')}</h2><p class="muted">${t('home_grant.help')}</p></div>
      <cb-grant-picker .session=${this.session} .access=${access} .add=${this.#add}></cb-grant-picker>
    </section>`;
  }

  readonly #add = async ({ key, subject }: PickedGrant): Promise<boolean> => {
    const confirmed = await confirm(this, {
      heading: t('home_grant.confirm', { subject }),
      text: t('home_grant.confirm_help'),
      action: t('home_grant.add'),
    });
    if (confirmed) await addGrant(this.session.api, { scope: { kind: 'home' }, key });
    return confirmed;
  };

  static override styles = [base, cardStyles, css`:host { display: contents; } .card { margin-top: 16px; }`];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-new-home-grant': NewHomeGrant;
  }
}
