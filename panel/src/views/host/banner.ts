import { css, html, LitElement, nothing } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import { problemCallout } from '../../components/callout.ts';
import { Action, watch } from '../../components/element.ts';
import { exactTextStyles } from '../../components/exact-text.ts';
import { base } from '../../components/styles.ts';
import type { HostSelection, Schedule } from '../../data/contract.ts';
import { hostSelectionOf } from '../../data/host.ts';
import { removeHostSelection } from '../../data/host-access.ts';
import { paths } from '../../data/routes.ts';
import type { Session } from '../../data/session.ts';
import { t } from '../../strings/index.ts';
import { turnOnHost } from './choose.ts';
import { Revocation, unconfirmedCallout } from './revocation.ts';

/** Marks the chat or the schedule that has host access. For a schedule without, it offers it. */
@customElement('cb-host-banner')
class HostBanner extends LitElement {
  @property({ attribute: false }) session!: Session;
  @property({ attribute: false }) chatId = '';
  @property({ attribute: false }) schedule: Schedule | undefined;
  readonly #acting = new Action(this);
  readonly #revocation = new Revocation(this);

  constructor() {
    super();
    watch(this, () => [this.session.host, this.session.capabilities]);
  }

  override render() {
    const selection = hostSelectionOf(this.session, this.schedule?.id ?? this.chatId);
    const offer = this.session.can('host')
      ? html`<div class="actions">${this.#turnOn(t('host.turn_on'))}</div>`
      : nothing;
    return html`${selection ? this.#marker(selection) : offer} ${problemCallout(this.#acting.problem ?? this.#revocation.problem)}`;
  }

  #marker({ kind, id, asks, problem }: HostSelection) {
    const { session } = this;
    const turnOff = () => this.#acting.run(() => removeHostSelection(session.api, kind, id));
    const isAllowed = session.can('host');
    const wayBack = isAllowed
      ? this.#turnOn(t('host.turn_on_again'))
      : html`<a class="button" href=${paths.security('host')}>${t('host.set_up')}</a>`;
    return html`<cb-callout level=${problem ? 'warning' : 'error'} heading=${problem ? t('host.ended') : t(`host.on.${kind}`)}>
        ${problem?.message ?? t(`host.asks.${asks}`)} ${problem && !isAllowed ? this.#revocation.report() : nothing}
        <div slot="action" class="actions">
          <button class="button" @click=${turnOff}>${t('host.turn_off')}</button>
          ${problem ? wayBack : this.#revocation.button()}
        </div>
      </cb-callout>
      ${unconfirmedCallout(this.#revocation.result?.unconfirmed ?? [])}`;
  }

  #turnOn(label: string) {
    const turnOn = () => turnOnHost(this, this.schedule?.id ?? this.chatId, this.schedule?.revision);
    return html`<button class="button" @click=${() => this.#acting.run(turnOn)}>${label}</button>`;
  }

  static override styles = [
    base,
    exactTextStyles,
    css`
      :host { display: contents; font-size: 14px; }
      cb-callout[level='error'] { box-shadow: inset 0 0 0 2px var(--cb-error); }
      .actions { display: flex; flex-wrap: wrap; justify-content: end; gap: 8px; margin-inline-start: auto; }
      @media (pointer: coarse) { .button { min-height: 44px; } }
    `,
  ];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-host-banner': HostBanner;
  }
}
