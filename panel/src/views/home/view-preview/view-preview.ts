import { mdiCellphone, mdiMonitor } from '@mdi/js';
import { css, html, LitElement, nothing } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import '../../../components/callout.ts';
import { exactTextStyles, revealed } from '../../../components/exact-text.ts';
import { fetched, whenLoaded } from '../../../components/fetched.ts';
import { icon } from '../../../components/icon.ts';
import { cardStyles } from '../../../components/page.ts';
import { base } from '../../../components/styles.ts';
import type { ChangedView } from '../../../data/contract.ts';
import { fetchChangedViews } from '../../../data/home-views.ts';
import type { Session } from '../../../data/session.ts';
import { t } from '../../../strings/index.ts';
import { fold, foldStyles } from '../fold.ts';
import { SafeView } from './safe-view.ts';
import './screen.ts';
import type { Device } from './screen.ts';
import { captionOf, differencesOf, summaryOf } from './wording.ts';

const DEVICE_ICONS = { phone: mdiCellphone, desktop: mdiMonitor };

/** The views that a proposal changes, as they will look. */
@customElement('cb-view-preview')
class ViewPreview extends LitElement {
  @property({ attribute: false }) session!: Session;
  @property({ attribute: false }) changeId!: string;
  @state() private place = 0;
  @state() private device: Device = matchMedia('(max-width: 600px)').matches ? 'phone' : 'desktop';
  @state() private showAll = false;
  @state() private hasFailed = false;
  readonly #views = fetched(this, () => fetchChangedViews(this.session.api, this.changeId));
  #drawn: { of: ChangedView; showAll: boolean; view: SafeView } | undefined;

  /** The same object for as long as nothing differs, since another one is drawn afresh. */
  #safe(of: ChangedView): SafeView {
    const { showAll } = this;
    if (this.#drawn?.of !== of || this.#drawn.showAll !== showAll) {
      this.#drawn = { of, showAll, view: new SafeView(of.config, of.before, showAll) };
    }
    return this.#drawn.view;
  }

  override render() {
    if (this.hasFailed) return html`<cb-callout role="status">${t('view_preview.unavailable')}</cb-callout>`;
    const giveUp = () => {
      this.hasFailed = true;
    };
    return whenLoaded(this.#views, ({ items, more }) => {
      const chosen = items[this.place];
      if (!chosen) return nothing;
      const view = this.#safe(chosen);
      const hass = this.session.hass();
      const differences = differencesOf(view).map((sentence) => html`<small>${revealed(sentence)}</small>`);
      return html`<section aria-label=${t('view_preview.heading')}>
        <header>
          <div class="grow">
            <h3>${t('view_preview.heading')}</h3>
            <small>${revealed(t('view_preview.place', { view: chosen.title, dashboard: chosen.dashboard_title }))}</small>
          </div>
          ${this.#devices()}
        </header>
        ${items.length > 1 ? this.#switch(items) : nothing}
        <cb-view-screen .session=${this.session} .view=${view} .device=${this.device} .giveUp=${giveUp}
          .summary=${summaryOf(view, chosen.title, this.device, hass)}></cb-view-screen>
        ${view.hasConditions ? this.#conditions() : nothing}
        <div>
          <small>${revealed(captionOf(view, hass))}</small>
          ${more ? html`<small>${t('view_preview.more', { count: more })}</small>` : nothing}
          ${differences.length ? fold(html`<small>${t('view_preview.differences')}</small>`, () => differences) : nothing}
        </div>
      </section>`;
    });
  }

  #devices() {
    const button = (device: Device) => {
      const choose = () => {
        this.device = device;
      };
      return html`<button aria-pressed=${device === this.device} @click=${choose}>${icon(DEVICE_ICONS[device])}${t(`view_preview.device.${device}`)}</button>`;
    };
    return html`<div class="devices" role="group" aria-label=${t('view_preview.devices')}>${button('phone')}${button('desktop')}</div>`;
  }

  #switch(views: ChangedView[]) {
    const isOneDashboard = views.every(({ dashboard }) => dashboard === views[0]?.dashboard);
    const button = ({ title, dashboard_title }: ChangedView, place: number) => {
      const choose = () => {
        this.place = place;
      };
      return html`<button class="truncate" aria-pressed=${place === this.place} @click=${choose}>${revealed(isOneDashboard ? title : `${dashboard_title}: ${title}`)}</button>`;
    };
    return html`<div class="views" role="group" aria-label=${t('view_preview.views')}>${views.map(button)}</div>`;
  }

  #conditions() {
    const toggle = () => {
      this.showAll = !this.showAll;
    };
    return html`<label class="row"><input type="checkbox" .checked=${this.showAll} @change=${toggle}>${t('view_preview.show_all')}</label>`;
  }

  static override styles = [
    base,
    cardStyles,
    exactTextStyles,
    foldStyles,
    css`
      :host { display: block; }
      section { display: grid; grid-template-columns: minmax(0, 1fr); gap: 10px; }
      header { display: flex; flex-wrap: wrap; align-items: center; gap: 8px 12px; }
      header .grow { flex-basis: 160px; }
      h3 { font-size: 14px; }
      .devices { --icon-size: 18px; display: flex; padding: 3px; border-radius: 22px; background: var(--cb-tint); }
      .devices button { display: flex; flex: 1; align-items: center; justify-content: center; gap: 6px; white-space: nowrap; }
      .views { display: flex; flex-wrap: wrap; gap: 6px; }
      button { min-height: 32px; padding: 0 12px; border-radius: 19px; color: var(--cb-muted); font-weight: 500; }
      button:hover, [aria-pressed='true'] { color: var(--cb-text); }
      .devices [aria-pressed='true'] { background: var(--cb-surface); box-shadow: 0 0 0 1px var(--cb-line); }
      .views button { max-width: 100%; border: 1px solid var(--cb-line); }
      .views [aria-pressed='true'] { border-color: var(--cb-accent); background: color-mix(in srgb, var(--cb-accent) 12%, transparent); }
      .folded { gap: 4px; padding-inline-start: 26px; }
      .row { gap: 8px; min-height: 28px; }
      @media (pointer: coarse) { button, .row { min-height: 40px; } }
      @media (max-width: 480px) { .devices { flex-basis: 100%; } }
      @media (forced-colors: active) { [aria-pressed='true'] { text-decoration: underline; } }
    `,
  ];
}

declare global {
  interface HTMLElementTagNameMap {
    'cb-view-preview': ViewPreview;
  }
}
