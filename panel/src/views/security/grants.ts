import { css, html, LitElement, nothing } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import { problemCallout } from '../../components/callout.ts';
import { Action, watch } from '../../components/element.ts';
import { exactTextStyles, revealed } from '../../components/exact-text.ts';
import { fetched, whenLoaded } from '../../components/fetched.ts';
import { cardStyles } from '../../components/page.ts';
import { base } from '../../components/styles.ts';
import type { Grant } from '../../data/contract.ts';
import { formatDateTime } from '../../data/format.ts';
import { paths } from '../../data/routes.ts';
import { addGrant, fetchGrants, revokeGrant } from '../../data/security.ts';
import type { Session } from '../../data/session.ts';
import { t } from '../../strings/index.ts';
import '../home/new-grant.ts';
import { chatLink } from '../inbox/chat-link.ts';
import './consent-list.ts';
import './site-picker.ts';

@customElement('cb-grants')
class Grants extends LitElement {
  @property({ attribute: false }) session!: Session;
  readonly #grants = fetched(this, () => fetchGrants(this.session.api), 'grants.changed');
  readonly #revoking = new Action(this);

  constructor() {
    super();
    watch(this, () => [this.session.chats]);
  }

  override render() {
    return html`<section class="card">
      <div><h2>${t('grants.title')}</h2><p class="muted">${t('grants.help')}</p></div>
      ${problemCallout(this.#revoking.problem)}
      ${whenLoaded(
        this.#grants,
        (all) =>
          html`<ul class="rows">${all.length ? all.map((grant) => this.#row(grant)) : html`<li>${t('grants.empty')}</li>`}</ul>`,
      )}
      <cb-site-picker .session=${this.session} .add=${this.#addSite}></cb-site-picker>
    </section>
    <cb-consents .session=${this.session}></cb-consents>
    <cb-new-home-grant .session=${this.session}></cb-new-home-grant>`;
  }

  readonly #addSite = ({ key }: { key: string }) => addGrant(this.session.api, { scope: { kind: 'home' }, key });

  #row({ id, label, scope, suspended, created_by, created_at }: Grant) {
    const { session } = this;
    const revoke = () => this.#revoking.run(() => revokeGrant(session.api, id).then(() => this.#grants.load()));
    return html`<li class="row">
      <div class="grow">
        ${revealed(label)} ${suspended ? html`<span class="tag">${t('grants.suspended')}</span>` : nothing}
        <small>${this.#scope(scope)}</small>
        <small>${[created_by, formatDateTime(created_at, session.hass())].filter(Boolean).join(' · ')}</small>
      </div>
      <button class="button" ?disabled=${this.#revoking.busy} @click=${revoke}>${t('grants.revoke')}</button>
    </li>`;
  }

  #scope(scope: Grant['scope']) {
    if (scope.kind === 'home') return t('grants.scope.home');
    if (scope.kind === 'chat') return chatLink(this.session, scope.id);
    return html`<a href=${paths.schedule(scope.id)}>${t('grants.scope.schedule')}</a>`;
  }

  static override styles = [base, cardStyles, exactTextStyles, css`cb-consents { display: block; margin-top: 16px; }`];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-grants': Grants;
  }
}
