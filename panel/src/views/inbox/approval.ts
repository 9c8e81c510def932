import { mdiHandBackRightOutline } from '@mdi/js';
import { css, html, nothing } from 'lit';
import { customElement, state } from 'lit/decorators.js';
import '../../components/diff.ts';
import { revealed } from '../../components/exact-text.ts';
import { icon } from '../../components/icon.ts';
import type { Approval, Decision } from '../../data/contract.ts';
import { formatDateTime } from '../../data/format.ts';
import { hasHidden } from '../../data/hidden-characters.ts';
import { decideApproval, fetchApprovals } from '../../data/inbox.ts';
import { t } from '../../strings/index.ts';
import { WaitingCard } from './waiting-card.ts';

/** Never cut short or given a scroll bar of its own: the buttons come after the last line. */
const detailOf = ({ format, text }: Approval['detail']) =>
  html`<figure>
    <figcaption>${t(`approval.format.${format}`)}</figcaption>
    ${format === 'diff' ? html`<cb-diff .text=${text}></cb-diff>` : html`<pre class="exact ${format}">${revealed(text)}</pre>`}
  </figure>`;

@customElement('cb-approval')
class ApprovalCard extends WaitingCard<Approval, Decision> {
  protected readonly fetchAll = fetchApprovals;
  protected readonly settle = decideApproval;
  @state() private remember = false;

  protected content({ title, reasons, detail, image, hash, rememberable, expires_at }: Approval) {
    const { busy } = this.replying;
    const decide = (decision: Decision) => () => this.reply(decision);
    return html`<header>
        ${icon(mdiHandBackRightOutline)}
        <div class="grow">
          <h2>${revealed(title)}</h2>
          ${reasons.map((reason) => html`<p class="muted">${revealed(reason)}</p>`)}
        </div>
      </header>
      ${image?.startsWith('data:image/') ? html`<img src=${image} alt=${t('approval.picture')}>` : nothing}
      ${detailOf(detail)}
      ${hasHidden(detail.text) ? html`<cb-callout level="warning">${t('approval.hidden')}</cb-callout>` : nothing}
      ${
        rememberable &&
        html`<label class="row">
          <input type="checkbox" @change=${this.#ticked}>
          <span class="grow">${t('approval.remember')}<small>${revealed(rememberable)}</small></span>
        </label>`
      }
      <div class="actions">
        <small>${t('approval.expires', { time: formatDateTime(expires_at, this.session.hass()) })}</small>
        <button class="button" ?disabled=${busy} @click=${decide({ decision: 'deny' })}>${t('approval.deny')}</button>
        <button class="button primary" ?disabled=${busy} @click=${decide({ decision: 'approve', hash, remember: this.remember })}>
          ${t('approval.approve')}
        </button>
      </div>`;
  }

  #ticked(event: Event): void {
    this.remember = (event.target as HTMLInputElement).checked;
  }

  static override styles = [
    ...WaitingCard.styles,
    css`
      figure { margin: 0; padding: 8px 0 12px; border-radius: 12px; background: var(--cb-tint); }
      figcaption { padding: 0 14px 4px; color: var(--cb-muted); font-size: 12px; }
      pre { padding: 0 14px; }
      pre.text { font: inherit; unicode-bidi: plaintext; text-align: start; }
      img { max-width: 100%; max-height: 50vh; border: 1px solid var(--cb-line); border-radius: 12px; }
      .actions small { flex: 1; align-self: center; }
      @media (max-width: 600px) { .actions small { flex-basis: 100%; } }
    `,
  ];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-approval': ApprovalCard;
  }
}
