import { mdiAlertOutline, mdiHomeEditOutline } from '@mdi/js';
import { css, html, LitElement, nothing } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import { Action } from '../../components/element.ts';
import { revealed } from '../../components/exact-text.ts';
import { fetched, whenLoaded } from '../../components/fetched.ts';
import { icon, spinner } from '../../components/icon.ts';
import type { Decision, InboxEntry } from '../../data/contract.ts';
import { formatDateTime } from '../../data/format.ts';
import { fetchHomeChange } from '../../data/home.ts';
import { decideApproval } from '../../data/inbox.ts';
import { navigate, paths } from '../../data/routes.ts';
import type { Session } from '../../data/session.ts';
import { t } from '../../strings/index.ts';
import { WaitingCard } from '../inbox/waiting-card.ts';
import { changeReview, changeReviewStyles, decisionBar } from './change-review.ts';
import { rehearsalOf, reminderOf } from './rehearsal/rehearsal.ts';
import { viewPreview } from './view-preview/index.ts';

/** A change to the home that waits for a decision. */
@customElement('cb-proposed-change')
class ProposedChange extends LitElement {
  @property({ attribute: false }) session!: Session;
  @property({ attribute: false }) entry!: InboxEntry;
  readonly #change = fetched(this, () => fetchHomeChange(this.session.api, this.entry.id));
  readonly #deciding = new Action(this);

  override render() {
    return whenLoaded(this.#change, (change) => {
      const { summary, hash, expires_at, digest, rehearsal } = change;
      const reminder = reminderOf(rehearsal);
      const { busy, problem } = this.#deciding;
      const expires = html`<small>${t('proposed.expires', { time: formatDateTime(expires_at, this.session.hass()) })}</small>`;
      return html`<section class="card" aria-label=${t('proposed.heading')}>
        <header>
          ${icon(mdiHomeEditOutline)}
          <div class="grow"><h2>${t('proposed.heading')}</h2><p dir="auto">${revealed(summary)}</p></div>
        </header>
        ${changeReview(change, [viewPreview(this.session, change), rehearsalOf(rehearsal, this.session.hass())])}
        ${digest.gist ? expires : nothing}
        ${decisionBar(
          digest.gist,
          problem,
          html`${reminder && html`<p class="reminder">${icon(mdiAlertOutline)}${reminder}</p>`}
            ${digest.gist ? nothing : expires}
            <button class="button" ?disabled=${busy} @click=${() => this.#decide({ decision: 'deny' })}>${t('approval.deny')}</button>
            <button class="button primary" ?disabled=${busy} @click=${() => this.#decide({ decision: 'approve', hash })}>
              ${busy ? spinner : nothing}${t('approval.approve')}
            </button>`,
        )}
      </section>`;
    });
  }

  async #decide(decision: Decision): Promise<void> {
    const { api, inbox } = this.session;
    await this.#deciding.run(() => decideApproval(api, this.entry.id, decision));
    await Promise.all([inbox.load(), this.#change.load()]);
    // The card is gone by now. A chat shows the outcome in its place; an empty inbox would pass for success.
    if (location.pathname === paths.inbox && this.#change.value?.problem) navigate(paths.changes);
  }

  static override styles = [
    ...WaitingCard.styles,
    changeReviewStyles,
    css`
      .reminder { display: flex; flex-basis: 100%; order: -1; gap: 6px; font-weight: 500; }
      .reminder .icon { color: var(--cb-warning); }
      .actions small { flex: 1; align-self: center; }
      @media (max-width: 600px) { .actions small { flex-basis: 100%; } }
    `,
  ];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-proposed-change': ProposedChange;
  }
}
